// Mouse and touch input on the stage. The magnifier follows a mouse, a completed click or tap pins or unpins a pixel,
// and a drag moves the wipe. A touch that starts a scroll is canceled by the browser, and changes nothing.
import {isWipeMode, setWipePercent} from 'page/controls.js';
import {clampToPixel, magnifier, moveMagnifier} from 'page/magnifier.js';
import {convertToImageCoordinates, stage} from 'page/stage.js';

/** In CSS pixels. */
const MAX_TAP_DISTANCE = 6;

/** @type {{start: Point, isDrag: boolean} | undefined} */
let gesture;

/**
 * Returns the image coordinates of `event`, or undefined if its target is not an image.
 * @param {PointerEvent} event
 */
function findImagePoint(event) {
  const extent = event.target instanceof Element ? event.target.closest('.extent') : null;
  return extent ? convertToImageCoordinates(extent, event) : undefined;
}

/** @param {PointerEvent} event */
function startGesture(event) {
  gesture = undefined;
  if (!event.isPrimary || event.button !== 0 || !(event.target instanceof Element) || !findImagePoint(event)) return;
  gesture = {start: {x: event.x, y: event.y}, isDrag: false};
  event.target.setPointerCapture(event.pointerId);
}

/** @param {PointerEvent} event */
function followPointer(event) {
  const point = findImagePoint(event);
  if (!point) return;
  if (event.pointerType !== 'touch' && !magnifier.isPinned) moveMagnifier(point, {isPinned: false});
  if (!gesture) return;
  const distanceX = Math.abs(event.x - gesture.start.x);
  const distanceY = Math.abs(event.y - gesture.start.y);
  gesture.isDrag ||= Math.hypot(distanceX, distanceY) > MAX_TAP_DISTANCE;
  const mayBeScroll = event.pointerType === 'touch' && distanceY > distanceX;
  if (gesture.isDrag && !mayBeScroll && isWipeMode()) setWipePercent(100 * point.x / stage.size.width);
}

/** @param {PointerEvent} event */
function finishGesture(event) {
  const point = findImagePoint(event);
  const isTap = gesture && !gesture.isDrag;
  gesture = undefined;
  if (!point || !isTap) return;
  const pixel = clampToPixel(point);
  const isPinnedPixel = magnifier.isPinned && pixel.x === magnifier.pixel.x && pixel.y === magnifier.pixel.y;
  moveMagnifier(pixel, {isPinned: !isPinnedPixel});
}

export function initPointerInput() {
  stage.element.onpointerdown = startGesture;
  stage.element.onpointermove = followPointer;
  stage.element.onpointerup = finishGesture;
  stage.element.onpointercancel = () => {
    gesture = undefined;
  };
}
