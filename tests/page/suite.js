// What only a suite's report has, and the contrast of its text.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {getStyle, getText, getVisibleTexts, openFailure, openReport, page} from './browser.js';

test('skips, flaky passes and durations are listed', async () => {
  await openReport('suite');
  assert.equal(await getText('h1'), 'render-test: 2 failed, 1 passed (1 flaky), 1 skipped');
  assert.match(await getText('#skipped li'), /^pending.*not ported/);
  assert.match((await getVisibleTexts('#flaky li'))[0], /^retried.*\d s · 2 attempts/s);
});

test("a failed command's output is shown as text", async () => {
  await openFailure('crash');
  assert.match((await getVisibleTexts('#output pre'))[0], /<b>no device/);
});

test("a property's images are labeled with their fields", async () => {
  await openFailure('hidden');
  assert.match((await getVisibleTexts('#stage figcaption')).join('\n'), /hide.*sparks/);
  assert.deepEqual(await getVisibleTexts('#output'), []);
});

/**
 * Returns the relative luminance that WCAG 2 defines.
 * @param {string} color as "rgb(R, G, B)"
 */
function computeLuminance(color) {
  const [red, green, blue] = (color.match(/\d+/g) ?? [])
    .map((level) => Number(level) / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test('text has a contrast of 4.5:1 in both color schemes', async () => {
  await openReport('report');
  for (const value of ['dark', 'light']) {
    await page.emulateMediaFeatures([{name: 'prefers-color-scheme', value}]);
    const colors = await page.$$eval('h1, a, p, dt, span, code, figcaption',
                                     (elements) => elements.map((element) => getComputedStyle(element).color));
    const backgrounds = [await getStyle('body', 'background-color'), await getStyle('code', 'background-color')];
    for (const color of new Set(colors))
      for (const background of backgrounds) {
        const ratio = (computeLuminance(color) + 0.05) / (computeLuminance(background) + 0.05);
        assert.ok(Math.max(ratio, 1 / ratio) >= 4.5, `${color} on ${background}`);
      }
  }
});
