// The name filter. Each module hides its own elements when the filter changes.
import {getInput} from 'page/elements.js';

const input = getInput('filter');

/** @param {string} text */
const normalizeText = (text) => text.normalize().toLowerCase();

export const getFilterText = () => input.value.trim();

/** @param {{name: string}} item */
export const matchesFilter = ({name}) => normalizeText(name).includes(normalizeText(getFilterText()));

/** @param {() => void} listener */
export const addFilterListener = (listener) => input.addEventListener('input', listener);

export function clearFilter() {
  input.value = '';
  input.dispatchEvent(new Event('input'));
}
