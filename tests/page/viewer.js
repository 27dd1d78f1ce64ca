// The viewer's controls, by mouse and keyboard, and the values that the magnifier shows.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {getBounds, getStyle, getText, getVisibleTexts, locatePixel, openFailure, openReport, page, pressKeys,
        selectMode, setFilter} from './browser.js';

const getWipePercent = async () => Math.round(parseFloat(await getStyle('#stage', '--wipe')));
const getZoomCaptions = () => getVisibleTexts('#zooms figcaption');

test('the page needs no image directory, and shows names as text', async () => {
  await openReport('report');
  assert.equal(await page.title(), 'image-diff: 4 failed, 1 passed, 1 skipped');
  assert.match(await getText('#checked'), /expecteda.*--profile default --flip \(3 pairs\)/);
  assert.ok((await getVisibleTexts('.card .name')).some((name) => name.startsWith('<img src=x')));
  await openFailure('00001.png');
  assert.deepEqual(await getVisibleTexts('#stage figcaption'), ['expected', 'actual', 'difference', 'flip']);
  assert.equal((await getVisibleTexts('.mark.bounds, .mark.worst')).length, 8);
  assert.equal((await getVisibleTexts('rect.failed')).length, 2);
  assert.match(await getText('#commands code'), /^image-diff .* a\/00001.png b\/00001.png$/);
  await page.click('#commands button');
  assert.equal(await getText('#commands button'), 'copied');
});

test('a click pins a pixel, the arrow keys move it, and Escape unpins it', async () => {
  await page.mouse.click(...await locatePixel(10, 50));
  await page.mouse.move(...await locatePixel(30, 30));
  await pressKeys('ArrowRight');
  assert.match((await getZoomCaptions())[0], /^expected \(11, 50\) pinned\n11\d 1[78]\d 6\d/);
  await pressKeys('Escape');
  assert.match((await getZoomCaptions())[0], /^expected \(11, 50\)\n/);
});

test('a drag and the arrow keys move the wipe, and pin nothing', async () => {
  await selectMode('wipe');
  await page.mouse.move(...await locatePixel(80, 20));
  await page.mouse.down();
  await page.mouse.move(...await locatePixel(28, 20));
  await page.mouse.up();
  assert.equal(await getWipePercent(), 30);
  await pressKeys('ArrowRight');
  assert.equal(await getWipePercent(), 32);
  assert.match(await getStyle('[data-role=actual] .extent', 'clip-path'), / 31\.\d+%/);
  assert.doesNotMatch(await getText('#zooms'), /pinned/);
});

test('the mode persists, and the arrow keys pan at 1:1', async () => {
  await selectMode('blink');
  await openFailure('wide.png');
  assert.equal(await getStyle('[data-role=actual]', 'animation-name'), 'blink');
  await page.focus('#actual-size');
  await pressKeys('Space', 'Tab', 'Tab');
  const before = await getBounds('[data-role=actual] canvas');
  assert.deepEqual([before.width, before.height], [1500, 300]);
  await pressKeys('ArrowRight', 'ArrowRight');
  assert.equal((await getBounds('[data-role=actual] canvas')).x, before.x - 80);
});

test('the magnifier shows stored values, which it loads from the image directory', async () => {
  await openReport('values');
  await openFailure('1.png');
  assert.deepEqual(await getZoomCaptions(), ['expected (0, 1)\n200 100 50 10', 'actual (0, 1)\n201 100 50 10']);
  assert.deepEqual(await getVisibleTexts('#exposure'), []);
  await openFailure('2.png');
  assert.deepEqual(await getZoomCaptions(), ['expected (0, 0)\n1000 2 65535', 'actual (0, 0)\n1001 2 65535']);
  await openFailure('4.pgm');
  assert.deepEqual(await getZoomCaptions(), ['expected (0, 0)\n1000 1000 1000', 'actual (0, 0)\n3 3 3']);
  await openFailure('3.pfm');
  assert.deepEqual(await getZoomCaptions(), ['expected (0, 0)\n12.5 12.5 12.5', 'actual (0, 0)\n0.1 0.1 0.1']);
});

test('exposure scales float images', async () => {
  await page.focus('#exposure');
  await pressKeys(...Array(12).fill('ArrowLeft'));
  const red = await page.$eval('#stage canvas', (canvas) => canvas.getContext('2d')?.getImageData(0, 0, 1, 1).data[0]);
  assert.equal(red, 122); // 12.5 / 64, in sRGB
});

test('coordinates are relative to the named layer', async () => {
  await openFailure('5.exr');
  const names = await getVisibleTexts('[data-role=expected] .layer');
  const height = await page.$eval('#stage canvas', (canvas) => canvas.height);
  await page.mouse.click(...await locatePixel(0, height / names.length));
  assert.equal((await getZoomCaptions())[0].split('\n')[0], `expected ${names[1]} (0, 0) pinned`);
});

test('a missing sample script is reported', async () => {
  await setFilter('0-unavailable');
  await openFailure('0-unavailable.png');
  assert.match(await getText('#image-status'), /does not embed images\/0-actual.png/);
  assert.deepEqual(await getVisibleTexts('#stage figcaption'), ['expected', 'difference']);
});
