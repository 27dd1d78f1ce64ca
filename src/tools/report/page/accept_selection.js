// The checkboxes that select failures, and the command that accepts the selection. The command omits failures that the
// filter hides, so that nothing is accepted unseen.
import {addCommand, formatAcceptCommand, isAcceptable} from 'page/commands.js';
import {addElement, clearElement} from 'page/elements.js';
import {addFilterListener, matchesFilter} from 'page/filter.js';
import {formatCount} from 'page/format.js';
import {failures} from 'page/results.js';

/** @type {Set<Pair>} */
const checkedPairs = new Set();

/** @type {Map<HTMLInputElement, Pair[]>} */
const pairsByCheckbox = new Map();

function showSelection() {
  const selection = new Set(failures.filter((pair) => checkedPairs.has(pair) && matchesFilter(pair)));
  for (const [checkbox, pairs] of pairsByCheckbox) {
    const matches = pairs.filter(matchesFilter);
    const checkedCount = matches.filter((pair) => selection.has(pair)).length;
    checkbox.checked = checkedCount > 0 && checkedCount === matches.length;
    checkbox.indeterminate = checkedCount > 0 && checkedCount < matches.length;
  }
  const list = clearElement('selection');
  if (selection.size)
    addCommand(list, `accept ${formatCount(selection.size, 'failure')}`, formatAcceptCommand([...selection]));
}

/**
 * Appends a checkbox for those of `pairs` that can be accepted, unless there are none.
 * @param {HTMLElement} parent
 * @param {Pair[]} pairs
 * @param {{name: string, text: string}} label `name` is for screen readers, and `text` is visible
 */
export function addSelectionCheckbox(parent, pairs, {name, text}) {
  const acceptablePairs = pairs.filter(isAcceptable);
  if (!acceptablePairs.length) return;
  const label = addElement(parent, 'label', {className: 'select'});
  const checkbox = addElement(label, 'input', {type: 'checkbox', ariaLabel: `${text || 'select'}: ${name}`});
  label.append(text);
  pairsByCheckbox.set(checkbox, acceptablePairs);
  checkbox.onchange = () => {
    for (const pair of acceptablePairs.filter(matchesFilter)) {
      if (checkbox.checked) checkedPairs.add(pair);
      else checkedPairs.delete(pair);
    }
    showSelection();
  };
}

export function initAcceptSelection() {
  addFilterListener(showSelection);
}
