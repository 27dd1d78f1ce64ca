// Enlarges one pixel's surroundings in the expected and the actual image, and shows its stored values.
import {addElement, clearElement, getContext, positionElement} from 'page/elements.js';
import {formatSample, getPixel} from 'page/pixels.js';
import {stage} from 'page/stage.js';

const RADIUS_PIXELS = 7;
const DIAMETER_PIXELS = 2 * RADIUS_PIXELS + 1;
const SCALE = 13;
const CANVAS_SIZE = DIAMETER_PIXELS * SCALE;

/** A pinned magnifier does not follow the pointer. */
export const magnifier = {pixel: {x: 0, y: 0}, isPinned: false};

/**
 * Returns the coordinates of `pixel`. In an image with layers, they are relative to the named layer.
 * @param {ImageFormat} image
 * @param {Point} pixel
 */
function formatCoordinates({height, layers = []}, {x, y}) {
  if (layers.length < 2 || y >= height) return `(${x}, ${y})`;
  const layerHeight = height / layers.length;
  return `${layers[Math.floor(y / layerHeight)]} (${x}, ${y % layerHeight})`;
}

/**
 * @param {HTMLElement} parent
 * @param {import('page/stage.js').Panel} panel
 */
function addZoom(parent, {label, image, canvas}) {
  const {pixel, isPinned} = magnifier;
  const element = addElement(parent, 'figure');
  const context = getContext(addElement(element, 'canvas', {width: CANVAS_SIZE, height: CANVAS_SIZE}));
  context.imageSmoothingEnabled = false;
  context.drawImage(canvas, pixel.x - RADIUS_PIXELS, pixel.y - RADIUS_PIXELS, DIAMETER_PIXELS, DIAMETER_PIXELS,
                    0, 0, CANVAS_SIZE, CANVAS_SIZE);
  context.strokeStyle = '#f0f';
  context.lineWidth = 2;
  context.strokeRect(RADIUS_PIXELS * SCALE - 1, RADIUS_PIXELS * SCALE - 1, SCALE + 2, SCALE + 2);
  const values = getPixel(image, pixel).map((sample) => formatSample(image, sample)).join(' ') || 'outside the image';
  const textContent = `${label} ${formatCoordinates(image, pixel)}${isPinned ? ' pinned' : ''}\n${values}`;
  addElement(element, 'figcaption', {textContent});
}

export function drawMagnifier() {
  const zooms = clearElement('zooms');
  for (const panel of stage.panels) {
    panel.pin.hidden = !magnifier.isPinned;
    positionElement(panel.pin, {...magnifier.pixel, width: 1, height: 1}, stage.size);
    if (panel.role === 'expected' || panel.role === 'actual') addZoom(zooms, panel);
  }
}

/**
 * Returns the pixel of the stage that is nearest to `point`.
 * @param {Point} point
 * @returns {Point}
 */
export function clampToPixel({x, y}) {
  return {
    x: Math.min(Math.max(Math.floor(x), 0), stage.size.width - 1),
    y: Math.min(Math.max(Math.floor(y), 0), stage.size.height - 1),
  };
}

/**
 * @param {Point} point in image coordinates
 * @param {{isPinned: boolean}} state
 */
export function moveMagnifier(point, {isPinned}) {
  Object.assign(magnifier, {pixel: clampToPixel(point), isPinned});
  drawMagnifier();
}
