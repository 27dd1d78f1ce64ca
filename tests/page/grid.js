// Groups, thumbnails and the accept command for a selection.
import assert from 'node:assert/strict';
import {execSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {test} from 'node:test';
import {getCardSelector, getText, getVisibleTexts, openReport, page, setFilter} from './browser.js';

/** @returns {Results} */
const compareFrames = () => JSON.parse(execSync('image-diff old new --json || true', {encoding: 'utf8'}));

test('one change is one group, sorted by severity', async () => {
  await openReport('frames');
  assert.deepEqual(await getVisibleTexts('.group h2'), ['200 failures: pixels differ']);
  /** @type {Results} */
  const {pairs} = JSON.parse(readFileSync('frames/results.json', 'utf8'));
  const severities = (await getVisibleTexts('.card .name')).map((name) => pairs[parseInt(name, 10)].severity ?? NaN);
  assert.deepEqual(severities, severities.toSorted((a, b) => b - a));
  assert.ok(severities[0] > severities[199]);
});

test('only visible thumbnails are drawn', async () => {
  await page.waitForSelector('.card:first-child canvas');
  assert.equal(await page.$('.card:last-child canvas'), null);
  await page.focus('.card:last-child a');
  await page.waitForSelector('.card:last-child canvas');
});

test('one command accepts exactly the visible selection', async () => {
  await page.click('.group header input');
  assert.equal(await getText('#selection dt'), 'accept 200 failures');
  await setFilter('0013');
  await page.click(`${getCardSelector('00135.png')} input`);
  assert.equal(await getText('#selection dt'), 'accept 9 failures');
  execSync(await getText('#selection code'));
  const failedNames = compareFrames().pairs.filter((pair) => !pair.pass).map((pair) => pair.name);
  assert.equal(failedNames.length, 191);
  assert.deepEqual(failedNames.filter((name) => name.startsWith('0013')), ['00135.png']);
});
