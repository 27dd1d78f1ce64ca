// Loads the images of the selected failure onto the stage. The previous images are removed at once, and a load that
// completes after another selection is discarded.
import {applyControls} from 'page/controls.js';
import {getElement} from 'page/elements.js';
import {drawMagnifier, moveMagnifier} from 'page/magnifier.js';
import {findWorstPixel} from 'page/pixels.js';
import {loadImage} from 'page/samples.js';
import {addPanels, clearStage, stage} from 'page/stage.js';

/** @type {ImageRole[]} */
const ROLES = ['expected', 'actual', 'difference', 'flip'];

const viewer = getElement('viewer');
const status = getElement('image-status');
let latestRequestId = 0;

/**
 * @param {Pair} pair
 * @returns {Promise<LabeledImage>[]}
 */
function startLoading({images = {}, labels = {}}) {
  return ROLES.flatMap((role) => {
    const name = images[role];
    return name ? [loadImage(name).then((image) => ({role, label: labels[role] ?? role, image}))] : [];
  });
}

/** The panes keep their height meanwhile, so that the page does not shift. */
function showLoadingState() {
  const panes = getElement('panes');
  panes.style.minHeight = `${panes.offsetHeight}px`;
  viewer.ariaBusy = 'true';
  status.textContent = 'Loading images…';
  clearStage();
  drawMagnifier();
}

/**
 * @param {Pair} pair
 * @param {LabeledImage[]} images
 */
function showLoadedImages(pair, images) {
  addPanels(pair, images);
  applyControls();
  const [first, second = first] = images.map(({image}) => image);
  const center = {x: stage.size.width / 2, y: stage.size.height / 2};
  moveMagnifier(pair.worst ? findWorstPixel(first, second, pair.worst) : center, {isPinned: false});
}

/** @param {Pair} pair */
export async function showImages(pair) {
  const requestId = ++latestRequestId;
  showLoadingState();
  const outcomes = await Promise.allSettled(startLoading(pair));
  if (requestId !== latestRequestId) return;
  const images = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  status.textContent = outcomes.find((outcome) => outcome.status === 'rejected')?.reason.message ?? '';
  viewer.hidden = !images.length;
  viewer.ariaBusy = 'false';
  getElement('panes').style.minHeight = '';
  if (images.length) showLoadedImages(pair, images);
}
