// Layout and touch input on a phone.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {PHONE, getBounds, getText, locatePixel, openFailure, openReport, page, selectMode} from './browser.js';

const getPageWidth = () => page.evaluate(() => document.documentElement.scrollWidth);

test('a report without failures is readable', async () => {
  await openReport('green', PHONE);
  assert.equal(await getPageWidth(), PHONE.width);
  const widths = await page.$$eval('.rows span', (cells) => cells.map((cell) => cell.offsetWidth));
  assert.ok(widths.length && Math.min(...widths) > 300);
});

test('a tap pins a pixel, a scroll does not, and the values are on the screen', async () => {
  await openReport('report', PHONE);
  assert.equal(await getPageWidth(), PHONE.width);
  await openFailure('00001.png');
  await page.touchscreen.tap(...await locatePixel(10, 20));
  assert.match(await getText('#zooms'), /expected \(10, 20\) pinned/);
  const {top, bottom} = await getBounds('#zooms');
  assert.ok(top > (await getBounds('.pin')).bottom && bottom <= PHONE.height + 1);
  const [x, y] = await locatePixel(60, 45);
  await page.touchscreen.touchStart(x, y);
  await page.touchscreen.touchMove(x, y - 100);
  await page.touchscreen.touchEnd();
  assert.match(await getText('#zooms'), /expected \(10, 20\) pinned/);
});

test('the wipe aligns images of two sizes, although one caption wraps', async () => {
  await openReport('report', PHONE);
  await openFailure('wide.png');
  await selectMode('wipe');
  await page.$eval('[data-role=actual] figcaption', (caption) => caption.append(' with a long label'.repeat(4)));
  for (const width of [360, 500, 640]) {
    await page.setViewport({...PHONE, width});
    const expected = await getBounds('[data-role=expected] canvas');
    const actual = await getBounds('[data-role=actual] canvas');
    assert.deepEqual([actual.x, actual.y], [expected.x, expected.y]);
    assert.ok(Math.abs(actual.width / 1500 - expected.width / 1400) < 1e-4);
    assert.ok(Math.abs(actual.height / 300 - expected.height / 320) < 1e-4);
  }
});
