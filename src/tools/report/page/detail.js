// The selected failure: its reason, notes, images, output and commands.
import {addCommand} from 'page/commands.js';
import {addElement, clearElement, getElement} from 'page/elements.js';
import {formatMeasurements, formatReason} from 'page/format.js';
import {showImages} from 'page/viewer.js';

/** @param {Pair} pair */
export function showDetail(pair) {
  getElement('name').textContent = pair.name;
  getElement('reason').textContent = formatReason(pair);
  getElement('measurements').textContent = formatMeasurements(pair);
  getElement('output').hidden = !pair.output;
  getElement('output-text').textContent = pair.output ?? '';
  const notes = clearElement('notes');
  for (const note of pair.notes ?? []) addElement(notes, 'li', {textContent: note});
  const commands = clearElement('commands');
  for (const [label, command] of Object.entries({reproduce: pair.reproduce, render: pair.render, accept: pair.accept}))
    if (command) addCommand(commands, label, command);
  void showImages(pair);
}

export function focusDetail() {
  getElement('name').focus({preventScroll: true});
  getElement('detail').scrollIntoView();
}
