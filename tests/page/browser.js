// One Chromium tab for all tests, and helpers that operate it with real input events. tests/cli/test_report.c creates
// the reports in the working directory, and sets $BROWSER.
import assert from 'node:assert/strict';
import {after, afterEach} from 'node:test';
import {pathToFileURL} from 'node:url';
import {launch} from 'puppeteer-core';

export const DESKTOP = {width: 1200, height: 900};
export const PHONE = {width: 360, height: 640, hasTouch: true, isMobile: true};

const browser = await launch({
  executablePath: process.env.BROWSER,
  pipe: true,
  userDataDir: 'profile',
  args: ['--disable-gpu', '--disable-smooth-scrolling', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
});
export const [page] = await browser.pages();

/** @type {unknown[]} */
const pageErrors = [];
page.on('pageerror', (error) => pageErrors.push(error));
afterEach(() => assert.deepEqual(pageErrors.splice(0), []));
after(() => browser.close());

export const waitForImages = () => page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));

/**
 * @param {string} directory
 * @param {import('puppeteer-core').Viewport} viewport
 */
export async function openReport(directory, viewport = DESKTOP) {
  await page.setViewport(viewport);
  await page.goto(pathToFileURL(`${directory}/index.html`).href);
  await waitForImages();
}

/** @param {string} selector */
export const getText = (selector) => page.$eval(selector, (element) => element.textContent);

/**
 * Returns the text of each visible element that matches `selector`.
 * @param {string} selector
 */
export const getVisibleTexts = (selector) => page.$$eval(selector, (elements) =>
  elements.filter((element) => element.checkVisibility()).map((element) => element.textContent));

/**
 * @param {string} selector
 * @returns {Promise<DOMRectReadOnly>}
 */
export const getBounds = (selector) => page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());

/**
 * @param {string} selector
 * @param {string} property
 */
export const getStyle = (selector, property) =>
  page.$eval(selector, (element, name) => getComputedStyle(element).getPropertyValue(name), property);

/** @param {string} selector */
export const hasFocus = (selector) => page.$eval(selector, (element) => element === document.activeElement);

/** @param {import('puppeteer-core').KeyInput[]} keys */
export async function pressKeys(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** @param {string} text */
export async function setFilter(text) {
  await page.$eval('input#filter', (input) => {
    input.focus();
    input.select();
  });
  await (text ? page.keyboard.sendCharacter(text) : pressKeys('Backspace'));
}

/** @param {string} name */
export const getCardSelector = (name) => `.card:has(a[title^="${name}: "])`;

/** @param {string} name */
export async function openFailure(name) {
  await page.click(`${getCardSelector(name)} .name`);
  await waitForImages();
}

/** @param {string} mode */
export const selectMode = (mode) => page.click(`#modes [value=${mode}]`);

/**
 * Returns the viewport coordinates of a pixel's center in the expected image, after scrolling it into view.
 * @param {number} x
 * @param {number} y
 * @returns {Promise<[number, number]>}
 */
export function locatePixel(x, y) {
  return page.$eval('[data-role=expected] canvas', (canvas, pixel) => {
    canvas.scrollIntoView({block: 'center'});
    const box = canvas.getBoundingClientRect();
    const scale = box.width / canvas.width;
    return /** @type {[number, number]} */ ([box.x + (pixel.x + 0.5) * scale, box.y + (pixel.y + 0.5) * scale]);
  }, {x, y});
}
