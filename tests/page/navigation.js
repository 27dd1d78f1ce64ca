// Selecting failures, in a report of 240 frames that run one frame ahead from frame 40.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {getBounds, getText, getVisibleTexts, hasFocus, openFailure, openReport, page, pressKeys, setFilter,
        waitForImages} from './browser.js';

/** @param {number} frameIndex */
async function assertSelectedFrame(frameIndex) {
  const name = `${String(frameIndex).padStart(5, '0')}.png`;
  assert.deepEqual(await getVisibleTexts('#name'), [name]);
  assert.equal(await page.evaluate(() => location.hash), `#pair-${frameIndex}`);
  assert.equal(await getText('[aria-current] .name'), name);
  assert.ok((await getText('#commands dd:last-child')).includes(name));
}

test('the first bad frame and the time offset are links at the top', async () => {
  await openReport('frames');
  assert.deepEqual(await getVisibleTexts('#sequence-links a'),
                   ['first bad frame: 00040.png', 'time offset: 1 frame ahead']);
  const {bottom, height} = await getBounds('#sequence-links a:last-child');
  assert.ok(bottom < 150 && height >= 24);
  await page.click('#sequence-links a');
  await assertSelectedFrame(40);
});

test('the address, the selection and the command agree', async () => {
  await openFailure('00042.png');
  await setFilter('137 ');
  await assertSelectedFrame(137);
  await setFilter('');
  await openFailure('00042.png');
  await assertSelectedFrame(42);
  await page.click('#next');
  await page.click('#previous');
  await assertSelectedFrame(42);
  await setFilter('137');
  await page.click('svg a[href="#pair-200"]');
  await assertSelectedFrame(200);
  await page.goBack();
  await page.waitForFunction(() => document.querySelector('#name')?.textContent === '00137.png');
  await page.reload();
  await assertSelectedFrame(137);
});

test('a filter without a match hides the failure', async () => {
  await setFilter('zebra');
  assert.deepEqual(await getVisibleTexts('#no-match, #name, .group'), ['Nothing matches “zebra”.']);
  await setFilter('');
  await assertSelectedFrame(137);
});

test('the keyboard moves between the list and the failure', async () => {
  await pressKeys('Tab', 'Tab', 'Tab', 'Tab', 'Tab');
  assert.ok(await hasFocus('[aria-current]'));
  const names = await getVisibleTexts('.card .name');
  await pressKeys('ArrowRight', 'Enter');
  await assertSelectedFrame(parseInt(names[names.indexOf('00137.png') + 1], 10));
  assert.ok(await hasFocus('#name'));
  await pressKeys('Tab', 'Enter');
  assert.ok(await hasFocus('[aria-current]'));
  await pressKeys('Space');
  assert.equal(await getText('#selection dt'), 'accept 1 failure');
});

test('no earlier image is shown while the next ones load', async () => {
  await waitForImages();
  const state = await page.$eval('button#next', (button) => {
    button.click();
    return [document.querySelectorAll('#viewer canvas').length, document.querySelector('#image-status')?.textContent];
  });
  assert.deepEqual(state, [0, 'Loading images…']);
  await waitForImages();
  assert.deepEqual(await getVisibleTexts('#stage figcaption, #image-status'), ['expected', 'actual', 'difference']);
});
