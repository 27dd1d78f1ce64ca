// The images of the selected failure. Each lies at the top left of an extent that is large enough for all of them, so
// that images of different sizes have one scale and one origin.
import {addElement, clearElement, getContext, getElement, positionElement} from 'page/elements.js';
import {convertToImageData} from 'page/pixels.js';

/** @typedef {LabeledImage & {element: HTMLElement, canvas: HTMLCanvasElement, pin: HTMLElement}} Panel */

export const stage = {
  element: getElement('stage'),
  /** @type {Panel[]} */
  panels: [],
  /** The size of each extent, in image pixels. */
  size: {width: 1, height: 1},
};

/**
 * @param {HTMLElement} extent
 * @param {string} className
 * @param {Rect} [rect]
 */
function addMark(extent, className, rect) {
  const mark = addElement(extent, 'div', {className: `mark ${className}`});
  if (rect) positionElement(mark, rect, stage.size);
  return mark;
}

/**
 * @param {HTMLElement} extent
 * @param {ImageFormat} image
 */
function addLayerNames(extent, {width, height, layers = []}) {
  if (layers.length < 2) return;
  const layerHeight = height / layers.length;
  for (const [index, name] of layers.entries()) {
    const mark = addMark(extent, 'layer', {x: 0, y: index * layerHeight, width, height: layerHeight});
    addElement(mark, 'span', {textContent: name});
  }
}

/**
 * @param {Pair} pair
 * @param {LabeledImage} labeledImage
 * @returns {Panel}
 */
function addPanel(pair, labeledImage) {
  const {width, height} = labeledImage.image;
  const element = addElement(stage.element, 'figure');
  element.dataset.role = labeledImage.role;
  addElement(element, 'figcaption', {textContent: labeledImage.label});
  const extent = addElement(element, 'div', {className: 'extent'});
  const canvas = addElement(extent, 'canvas', {width, height});
  positionElement(canvas, {x: 0, y: 0, width, height}, stage.size);
  addLayerNames(extent, labeledImage.image);
  if (pair.bounds) addMark(extent, 'bounds', pair.bounds);
  if (pair.worst) addMark(extent, 'worst', pair.worst);
  addMark(extent, 'divider');
  return {...labeledImage, element, canvas, pin: addMark(extent, 'pin')};
}

export function clearStage() {
  clearElement('stage');
  stage.panels = [];
}

/**
 * Adds a blank panel for each of `images`, of which there is at least one.
 * @param {Pair} pair
 * @param {LabeledImage[]} images
 */
export function addPanels(pair, images) {
  stage.size = {
    width: Math.max(...images.map(({image}) => image.width)),
    height: Math.max(...images.map(({image}) => image.height)),
  };
  stage.element.style.setProperty('--width', String(stage.size.width));
  stage.element.style.setProperty('--height', String(stage.size.height));
  stage.panels = images.map((image) => addPanel(pair, image));
}

/**
 * @param {Panel} panel
 * @param {number} exposureStops
 */
export function drawPanel({canvas, image}, exposureStops) {
  getContext(canvas).putImageData(convertToImageData(image, exposureStops), 0, 0);
}

/**
 * Converts viewport coordinates to fractional image coordinates.
 * @param {Element} extent
 * @param {Point} point
 * @returns {Point}
 */
export function convertToImageCoordinates(extent, {x, y}) {
  const box = extent.getBoundingClientRect();
  return {x: (x - box.x) / box.width * stage.size.width, y: (y - box.y) / box.height * stage.size.height};
}
