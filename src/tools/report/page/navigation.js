// Selects the failure that is shown in detail. Only selectFailure changes the selection, and it always updates the URL
// fragment too, so the two cannot disagree.
import {focusDetail, showDetail} from 'page/detail.js';
import {getElement, getTypedElement, isBrowserShortcut} from 'page/elements.js';
import {addFilterListener, clearFilter, matchesFilter} from 'page/filter.js';
import {focusCard, markCurrentCard} from 'page/grid.js';
import {failures, findFailure, getFragment} from 'page/results.js';

/** @type {Pair | undefined} */
let selectedPair;

/**
 * @param {string} id
 * @param {Pair | undefined} pair
 */
function setButtonTarget(id, pair) {
  const button = getTypedElement(id, HTMLButtonElement);
  button.disabled = !pair;
  button.onclick = () => pair && selectFailure(pair, 'pushState');
}

function updateButtons() {
  const matches = failures.filter(matchesFilter);
  const index = selectedPair ? matches.indexOf(selectedPair) : -1;
  getElement('detail').hidden = index < 0;
  getElement('position').textContent = `${index + 1} of ${matches.length}`;
  setButtonTarget('previous', matches[index - 1]);
  setButtonTarget('next', matches[index + 1]);
}

/**
 * @param {Pair} pair
 * @param {'pushState' | 'replaceState'} historyMethod
 */
function selectFailure(pair, historyMethod) {
  if (location.hash !== getFragment(pair)) history[historyMethod](null, '', getFragment(pair));
  if (pair !== selectedPair) {
    selectedPair = pair;
    showDetail(pair);
  }
  if (!matchesFilter(pair)) clearFilter();
  markCurrentCard(pair);
  updateButtons();
}

function selectFragmentTarget() {
  selectFailure(findFailure(location.hash) ?? failures[0], 'replaceState');
}

function selectFirstMatch() {
  const firstMatch = failures.find(matchesFilter);
  if (firstMatch && selectedPair && !matchesFilter(selectedPair)) selectFailure(firstMatch, 'replaceState');
  else updateButtons();
}

/** @param {MouseEvent} event */
function followLink(event) {
  if (!(event.target instanceof Element) || isBrowserShortcut(event) || event.shiftKey) return;
  const pair = findFailure(event.target.closest('a')?.getAttribute('href') ?? '');
  if (!pair) return;
  event.preventDefault();
  selectFailure(pair, 'pushState');
  focusDetail();
}

export function initNavigation() {
  if (!failures.length) return;
  addFilterListener(selectFirstMatch);
  addEventListener('hashchange', selectFragmentTarget);
  addEventListener('click', followLink);
  getElement('show-in-list').onclick = () => selectedPair && focusCard(selectedPair);
  selectFragmentTarget();
}
