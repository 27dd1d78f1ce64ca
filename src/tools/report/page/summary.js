// The heading, what was checked, and the lists of flaky, skipped and passed pairs.
import {addElement, getElement} from 'page/elements.js';
import {addFilterListener, getFilterText, matchesFilter} from 'page/filter.js';
import {formatCount, formatMeasurements, formatNumber} from 'page/format.js';
import {failures, results} from 'page/results.js';

/** @param {Pair} pair */
function getOutcome(pair) {
  if (!pair.pass) return 'failed';
  if (pair.skipped) return 'skipped';
  return pair.flaky ? 'flaky' : 'passed';
}

const {passed = [], flaky = [], skipped = []} = Object.groupBy(results.pairs, getOutcome);

function showHeading() {
  let text = `${results.program}: ${failures.length} failed, ${passed.length + flaky.length} passed`;
  if (flaky.length) text += ` (${flaky.length} flaky)`;
  if (skipped.length) text += `, ${skipped.length} skipped`;
  document.title = text;
  getElement('heading').textContent = text;
  getElement('heading').classList.toggle('failed', failures.length > 0);
}

/** @param {Pair} pair */
const formatRules = ({rules, ignored}) =>
  ignored ? `${rules}, ignoring ${formatNumber(100 * ignored)}% of the pixels` : rules;

function showCheckedItems() {
  const pairsByRules = Map.groupBy(results.pairs.filter((pair) => pair.rules), formatRules);
  const ruleItems = [...pairsByRules].map(([text, pairs]) => ['rules', `${text} (${formatCount(pairs.length, 'pair')})`]);
  for (const [label, text] of [...results.checked, ...ruleItems]) {
    addElement(getElement('checked'), 'dt', {textContent: label});
    addElement(getElement('checked'), 'dd', {textContent: text});
  }
}

/**
 * @param {HTMLElement} list
 * @param {Pair} pair
 */
function addRow(list, pair) {
  const row = addElement(list, 'li');
  addElement(row, 'span', {className: 'name', textContent: pair.name});
  addElement(row, 'span', {textContent: [pair.reason, ...pair.notes ?? []].join('; ')});
  addElement(row, 'span', {className: 'small', textContent: formatMeasurements(pair)});
  if (pair.output) addElement(row, 'pre', {textContent: pair.output});
  return row;
}

/**
 * @param {string} outcome
 * @param {Pair[]} pairs
 * @param {string} description follows the count in the list's heading
 */
function addList(outcome, pairs, description) {
  const details = addElement(getElement('outcomes'), 'details', {id: outcome});
  const summary = addElement(details, 'summary');
  const list = addElement(details, 'ul', {className: 'rows'});
  const rows = pairs.map((pair) => addRow(list, pair));

  const applyFilter = () => {
    for (const [index, row] of rows.entries()) row.hidden = !matchesFilter(pairs[index]);
    const matchCount = rows.filter((row) => !row.hidden).length;
    summary.textContent = `${matchCount} ${description}`;
    details.hidden = !matchCount;
    details.open = outcome === 'flaky' || !failures.some(matchesFilter);
  };
  addFilterListener(applyFilter);
  applyFilter();
}

function showNoMatch() {
  const hasMatch = results.pairs.some(matchesFilter);
  getElement('no-match').textContent = hasMatch ? '' : `Nothing matches “${getFilterText()}”.`;
}

export function showSummary() {
  showHeading();
  showCheckedItems();
  addList('flaky', flaky, 'flaky: passed after a retry');
  addList('skipped', skipped, 'skipped');
  addList('passed', passed, 'passed');
  addFilterListener(showNoMatch);
}
