// Keyboard input for the stage. The #keys paragraph in page.html lists the keys.
import {getWipePercent, isActualSize, isWipeMode, setWipePercent} from 'page/controls.js';
import {ARROW_KEY_STEPS, isBrowserShortcut} from 'page/elements.js';
import {magnifier, moveMagnifier} from 'page/magnifier.js';
import {stage} from 'page/stage.js';

const SHIFT_FACTOR = 10;
const PAN_STEP_CSS_PIXELS = 40;
const WIPE_STEP_PERCENT = 2;

/**
 * Pins the pixel at `offset` from the current one. At 1:1, the stage scrolls to it unless it is visible in a panel.
 * @param {Point} offset
 */
function movePin(offset) {
  moveMagnifier({x: magnifier.pixel.x + offset.x, y: magnifier.pixel.y + offset.y}, {isPinned: true});
  if (!isActualSize()) return;
  const {top, bottom} = stage.element.getBoundingClientRect();
  const pins = stage.panels.filter(({element}) => !element.hidden).map(({pin}) => pin);
  const pin = pins.find((element) => {
    const box = element.getBoundingClientRect();
    return box.bottom >= top && box.top <= bottom;
  });
  (pin ?? pins[0]).scrollIntoView({block: 'nearest', inline: 'nearest'});
}

/** @param {Point} offset */
function handleArrowKey(offset) {
  if (magnifier.isPinned) movePin(offset);
  else if (isActualSize()) stage.element.scrollBy(PAN_STEP_CSS_PIXELS * offset.x, PAN_STEP_CSS_PIXELS * offset.y);
  else if (isWipeMode() && offset.x) setWipePercent(getWipePercent() + WIPE_STEP_PERCENT * offset.x);
  else movePin(offset);
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (!stage.panels.length || event.defaultPrevented || isBrowserShortcut(event)) return;
  if (event.key === 'Escape') moveMagnifier(magnifier.pixel, {isPinned: false});
  const hasFocus = event.target === stage.element;
  if (event.key === 'Enter' && hasFocus) {
    if (magnifier.isPinned) moveMagnifier(magnifier.pixel, {isPinned: false});
    else movePin({x: 0, y: 0});
  }
  const step = ARROW_KEY_STEPS[event.key];
  const usesArrowKeys = event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';
  if (!step || usesArrowKeys || !(hasFocus || magnifier.isPinned)) return;
  event.preventDefault();
  const factor = event.shiftKey ? SHIFT_FACTOR : 1;
  handleArrowKey({x: factor * step.x, y: factor * step.y});
}

export function initKeyboardInput() {
  addEventListener('keydown', handleKey);
}
