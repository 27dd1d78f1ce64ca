// The embedded results, and the URL fragment of each failure.
import {getElement} from 'page/elements.js';

/** @type {Results} */
export const results = JSON.parse(getElement('results').textContent);

/** The failures by cause. The groups, and the pairs of each, are in descending order of severity. */
export const groups = results.groups.map(({name, pairs}) => ({name, pairs: pairs.map((i) => results.pairs[i])}));
export const failures = groups.flatMap((group) => group.pairs);

const pairIndices = new Map(results.pairs.map((pair, index) => [pair, index]));

/** @param {Pair} pair */
export const getFragment = (pair) => `#pair-${pairIndices.get(pair)}`;

/** @param {string} fragment */
export const findFailure = (fragment) => failures.find((pair) => getFragment(pair) === fragment);
