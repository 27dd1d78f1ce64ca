// The viewer's mode, scale, wipe position and exposure, which persist when another failure is selected.
import {addElement, getElement, getInput} from 'page/elements.js';
import {drawMagnifier} from 'page/magnifier.js';
import {hasFloatSamples} from 'page/pixels.js';
import {drawPanel, stage} from 'page/stage.js';

/**
 * The roles that each mode requires and shows. The mode "all" requires none, and shows all.
 * @type {Record<string, ImageRole[]>}
 */
const ROLES_BY_MODE = {
  all: [],
  wipe: ['expected', 'actual'],
  blink: ['expected', 'actual'],
  expected: ['expected'],
  actual: ['actual'],
  difference: ['difference'],
  flip: ['flip'],
};

const wipeInput = getInput('wipe');
const exposureInput = getInput('exposure');
const actualSizeInput = getInput('actual-size');
let selectedMode = 'all';

export const isWipeMode = () => stage.element.dataset.mode === 'wipe';
export const isActualSize = () => actualSizeInput.checked;
export const getWipePercent = () => wipeInput.valueAsNumber;

/** @param {number} percent is clamped to 0..100 */
export function setWipePercent(percent) {
  wipeInput.valueAsNumber = percent;
  stage.element.style.setProperty('--wipe', `${wipeInput.value}%`);
}

/** @param {string} mode */
const isModeAvailable = (mode) =>
  ROLES_BY_MODE[mode].every((role) => stage.panels.some((panel) => panel.role === role));

/** Falls back to the mode "all" if the failure lacks the images for the selected mode. */
function applyMode() {
  const mode = isModeAvailable(selectedMode) ? selectedMode : 'all';
  stage.element.dataset.mode = mode;
  stage.element.classList.toggle('stacked', ROLES_BY_MODE[mode].length > 1);
  for (const {role, element} of stage.panels) element.hidden = mode !== 'all' && !ROLES_BY_MODE[mode].includes(role);
  getElement('wipe-control').hidden = !isWipeMode();
  for (const button of getElement('modes').querySelectorAll('button')) {
    button.hidden = !isModeAvailable(button.value);
    button.ariaPressed = String(button.value === mode);
  }
}

function applyExposure() {
  getElement('exposure-value').textContent = exposureInput.value;
  for (const panel of stage.panels) if (hasFloatSamples(panel.image)) drawPanel(panel, exposureInput.valueAsNumber);
  drawMagnifier();
}

/** The ratio changes with the browser's zoom, which also causes a resize event. */
function applyDevicePixelRatio() {
  stage.element.style.setProperty('--device-pixel-ratio', String(devicePixelRatio));
}

/** Draws newly added panels with the current settings. */
export function applyControls() {
  getElement('exposure-control').hidden = !stage.panels.some(({image}) => hasFloatSamples(image));
  for (const panel of stage.panels) drawPanel(panel, exposureInput.valueAsNumber);
  applyMode();
}

export function initControls() {
  for (const mode of Object.keys(ROLES_BY_MODE)) {
    addElement(getElement('modes'), 'button', {textContent: mode, value: mode}).onclick = () => {
      selectedMode = mode;
      applyMode();
    };
  }
  const marksInput = getInput('marks');
  marksInput.onchange = () => stage.element.classList.toggle('unmarked', !marksInput.checked);
  actualSizeInput.onchange = () => stage.element.classList.toggle('actual-size', isActualSize());
  wipeInput.oninput = () => setWipePercent(getWipePercent());
  exposureInput.oninput = applyExposure;
  addEventListener('resize', applyDevicePixelRatio);
  applyDevicePixelRatio();
}
