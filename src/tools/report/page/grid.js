// The failures, as a grid of cards for each group. One card of a grid is in the tab order, and the arrow keys move
// between its cards.
import {addSelectionCheckbox} from 'page/accept_selection.js';
import {ARROW_KEY_STEPS, addElement, getElement, isBrowserShortcut} from 'page/elements.js';
import {addFilterListener, getFilterText, matchesFilter} from 'page/filter.js';
import {formatCount, formatReason} from 'page/format.js';
import {getFragment, groups} from 'page/results.js';
import {addThumbnail} from 'page/thumbnails.js';

/** A larger group starts collapsed if there are other groups. */
const MAX_EXPANDED_COUNT = 20;

/** @typedef {{element: HTMLElement, toggle: HTMLButtonElement, cards: Card[]}} Grid */
/** @typedef {{pair: Pair, element: HTMLElement, link: HTMLAnchorElement, grid: Grid}} Card */

/** @type {Map<Pair, Card>} */
const cardsByPair = new Map();

/** @param {Grid} grid */
const getVisibleCards = (grid) => grid.cards.filter((card) => !card.element.hidden);

/**
 * @param {Grid} grid
 * @param {boolean} isExpanded
 */
function setExpanded(grid, isExpanded) {
  grid.toggle.ariaExpanded = String(isExpanded);
  grid.element.hidden = !isExpanded;
}

/** @param {Card} activeCard */
function setTabStop(activeCard) {
  for (const card of activeCard.grid.cards)
    for (const control of card.element.querySelectorAll('a, input'))
      control.setAttribute('tabindex', card === activeCard ? '0' : '-1');
}

/**
 * The arrow keys move the focus, and Space toggles the card's checkbox.
 * @param {KeyboardEvent} event
 * @param {Card} card
 */
function handleCardKey(event, card) {
  if (event.key === ' ' && event.target === card.link) {
    event.preventDefault();
    card.element.querySelector('input')?.click();
  }
  const step = ARROW_KEY_STEPS[event.key];
  if (!step || isBrowserShortcut(event)) return;
  event.preventDefault();
  const cards = getVisibleCards(card.grid);
  const columnCount = getComputedStyle(card.grid.element).gridTemplateColumns.split(' ').length;
  cards[cards.indexOf(card) + step.x + step.y * columnCount]?.link.focus();
}

/**
 * @param {Grid} grid
 * @param {Pair} pair
 */
function addCard(grid, pair) {
  const element = addElement(grid.element, 'li', {className: 'card'});
  const link = addElement(element, 'a', {href: getFragment(pair), title: `${pair.name}: ${pair.reason}`});
  addThumbnail(link, pair);
  addElement(link, 'span', {className: 'name', textContent: pair.name});
  addElement(element, 'span', {className: 'reason small', textContent: formatReason(pair).split('\n')[0]});
  addSelectionCheckbox(element, [pair], {name: pair.name, text: ''});
  const card = {pair, element, link, grid};
  element.addEventListener('keydown', (event) => handleCardKey(event, card));
  element.addEventListener('focusin', () => setTabStop(card));
  cardsByPair.set(pair, card);
  return card;
}

/** @param {{name: string, pairs: Pair[]}} group */
function addGroup({name, pairs}) {
  const section = addElement(getElement('failures'), 'section', {className: 'group'});
  section.style.setProperty('--card-count', String(pairs.length));
  const header = addElement(section, 'header');
  const toggle = addElement(addElement(header, 'h2'), 'button');
  addSelectionCheckbox(header, pairs, {name, text: 'select all'});
  /** @type {Grid} */
  const grid = {element: addElement(section, 'ul', {className: 'grid'}), toggle, cards: []};
  grid.cards = pairs.map((pair) => addCard(grid, pair));
  toggle.onclick = () => setExpanded(grid, toggle.ariaExpanded !== 'true');

  const applyFilter = () => {
    for (const card of grid.cards) card.element.hidden = !matchesFilter(card.pair);
    const cards = getVisibleCards(grid);
    section.hidden = !cards.length;
    toggle.textContent = `${getFilterText() && `${cards.length} of `}${formatCount(pairs.length, 'failure')}: ${name}`;
    setExpanded(grid, groups.length === 1 || cards.length <= MAX_EXPANDED_COUNT);
    if (cards.length) setTabStop(cards.find((card) => card.link.ariaCurrent) ?? cards[0]);
  };
  addFilterListener(applyFilter);
  applyFilter();
}

/** @param {Pair} currentPair */
export function markCurrentCard(currentPair) {
  for (const card of cardsByPair.values()) {
    card.link.ariaCurrent = card.pair === currentPair ? 'true' : null;
    if (card.pair === currentPair) setTabStop(card);
  }
}

/** @param {Pair} pair */
export function focusCard(pair) {
  const card = cardsByPair.get(pair);
  if (!card) return;
  setExpanded(card.grid, true);
  card.link.focus();
}

export function showGroups() {
  for (const group of groups) addGroup(group);
}
