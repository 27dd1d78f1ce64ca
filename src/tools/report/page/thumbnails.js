// Draws thumbnails one at a time, and only while they are visible, so that a large report stays responsive.
import {addElement, getContext} from 'page/elements.js';
import {convertToImageData} from 'page/pixels.js';
import {loadImage} from 'page/samples.js';

const MAX_WIDTH = 256;
const MAX_HEIGHT = 144;

/**
 * The function that draws each thumbnail which is not drawn yet.
 * @type {Map<Element, () => Promise<void>>}
 */
const pendingDraws = new Map();

/** @type {Set<Element>} */
const visibleElements = new Set();
let drawQueue = Promise.resolve();

/** @param {Element} element */
async function drawIfVisible(element) {
  const draw = pendingDraws.get(element);
  if (!draw || !visibleElements.has(element)) return;
  pendingDraws.delete(element);
  observer.unobserve(element);
  await draw().catch(() => element.replaceChildren('image not available'));
}

const observer = new IntersectionObserver((entries) => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) visibleElements.add(target);
    else visibleElements.delete(target);
    drawQueue = drawQueue.then(() => drawIfVisible(target));
  }
});

/**
 * @param {HTMLElement} parent
 * @param {string} imageName
 * @param {Rect | undefined} bounds the changed pixels, which are outlined
 */
async function drawThumbnail(parent, imageName, bounds) {
  const image = await loadImage(imageName);
  const scale = Math.min(MAX_WIDTH / image.width, MAX_HEIGHT / image.height);
  const width = Math.ceil(scale * image.width);
  const height = Math.ceil(scale * image.height);
  const bitmap = await createImageBitmap(convertToImageData(image, 0),
                                         {resizeWidth: width, resizeHeight: height, resizeQuality: 'medium'});
  const context = getContext(addElement(parent, 'canvas', {width, height}));
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  if (!bounds) return;
  context.strokeStyle = '#f0f';
  context.lineWidth = 3;
  context.strokeRect(scale * bounds.x, scale * bounds.y, scale * bounds.width, scale * bounds.height);
}

/**
 * Appends the actual image of `pair`, or else the expected one.
 * @param {HTMLElement} parent
 * @param {Pair} pair
 */
export function addThumbnail(parent, pair) {
  const imageName = pair.images?.actual ?? pair.images?.expected;
  const element = addElement(parent, 'span', {className: 'thumbnail', textContent: imageName ? '' : 'no image'});
  if (!imageName) return;
  pendingDraws.set(element, () => drawThumbnail(element, imageName, pair.bounds));
  observer.observe(element);
}
