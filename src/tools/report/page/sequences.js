// For each sequence: links to its first bad frame at the top of the page, and a plot of the error in each frame.
import {addElement, addSvgElement, getElement} from 'page/elements.js';
import {addFilterListener, matchesFilter} from 'page/filter.js';
import {formatCount, formatNumber} from 'page/format.js';
import {getFragment, results} from 'page/results.js';

const PLOT_HEIGHT = 100;
const MIN_BAR_HEIGHT = 2;

/** @param {Pair} pair */
const getErrorLevels = (pair) => Math.max(pair.window_levels ?? 0, pair.outlier_levels ?? 0, pair.bias_levels ?? 0);

/**
 * @param {Sequence} sequence
 * @param {Pair} firstFailure
 */
function addLinks({name, offset_frames: offset}, firstFailure) {
  const item = addElement(getElement('sequence-links'), 'li');
  const href = getFragment(firstFailure);
  addElement(item, 'strong', {textContent: name});
  addElement(item, 'a', {href, textContent: `first bad frame: ${firstFailure.name}`});
  if (offset) {
    const description = `${formatCount(Math.abs(offset), 'frame')} ${offset > 0 ? 'ahead' : 'behind'}`;
    addElement(item, 'a', {href, textContent: `time offset: ${description}`});
  }
  return item;
}

/**
 * The whole column of a failed frame is a link. A frame that could not be compared has a bar of full height.
 * @param {HTMLElement} parent
 * @param {Pair[]} frames
 * @param {number} maxLevels
 */
function addBars(parent, frames, maxLevels) {
  const viewBox = `0 0 ${frames.length} ${PLOT_HEIGHT}`;
  const plot = addSvgElement(parent, 'svg',
                             {viewBox, preserveAspectRatio: 'none', role: 'img', 'aria-label': 'Error by frame'});
  for (const [x, pair] of frames.entries()) {
    const fraction = pair.rules || pair.pass ? getErrorLevels(pair) / (maxLevels || 1) : 1;
    const height = Math.max(MIN_BAR_HEIGHT, PLOT_HEIGHT * fraction);
    const column = addSvgElement(plot, 'a', pair.pass ? {} : {href: getFragment(pair), tabindex: -1});
    addSvgElement(column, 'title').textContent = `${pair.name}: ${pair.reason}`;
    addSvgElement(column, 'rect', {x, width: 1, height: PLOT_HEIGHT, class: 'column'});
    addSvgElement(column, 'rect',
                  {x, y: PLOT_HEIGHT - height, width: 0.85, height, class: pair.pass ? 'passed' : 'failed'});
  }
}

/**
 * @param {Sequence} sequence
 * @param {Pair[]} frames
 * @param {Pair} worstFrame
 */
function addPlot(sequence, frames, worstFrame) {
  const section = addElement(getElement('plots'), 'section');
  const maxLevels = getErrorLevels(worstFrame);
  addElement(section, 'h2', {textContent: sequence.name});
  addElement(section, 'p', {textContent: sequence.reason ?? 'All frames pass.'});
  addBars(section, frames, maxLevels);
  if (!maxLevels) return section;
  const textContent = `Each frame's worst window. The worst of all, at ${formatNumber(maxLevels)} levels, is in `;
  const caption = addElement(section, 'p', {className: 'small', textContent});
  if (worstFrame.pass) caption.append(worstFrame.name);
  else addElement(caption, 'a', {href: getFragment(worstFrame), textContent: worstFrame.name});
  return section;
}

/** @param {Sequence} sequence */
function addSequence(sequence) {
  const frames = results.pairs.slice(sequence.first, sequence.first + sequence.count);
  const firstFailure = frames.find((pair) => !pair.pass);
  const worstFrame = frames.reduce((a, b) => (getErrorLevels(b) > getErrorLevels(a) ? b : a));
  if (!firstFailure && !getErrorLevels(worstFrame)) return;
  const elements = [addPlot(sequence, frames, worstFrame)];
  if (firstFailure) elements.push(addLinks(sequence, firstFailure));
  addFilterListener(() => {
    for (const element of elements) element.hidden = ![sequence, ...frames].some(matchesFilter);
  });
}

export function showSequences() {
  for (const sequence of results.sequences) addSequence(sequence);
}
