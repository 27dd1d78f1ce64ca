// DOM helpers. Text is always set through textContent, so that names from the results are never parsed as HTML.

/**
 * Returns the element with `id`, and throws if it is not an instance of `type`.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function getTypedElement(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the page has no ${type.name} with the ID "${id}"`);
  return element;
}

/** @param {string} id */
export const getElement = (id) => getTypedElement(id, HTMLElement);

/** @param {string} id */
export const getInput = (id) => getTypedElement(id, HTMLInputElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function addElement(parent, tag, properties = {}) {
  return Object.assign(parent.appendChild(document.createElement(tag)), properties);
}

/**
 * @param {Element} parent
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 */
export function addSvgElement(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * Removes the children of the element with `id`, and returns the element.
 * @param {string} id
 */
export function clearElement(id) {
  const element = getElement(id);
  element.replaceChildren();
  return element;
}

/** @param {HTMLCanvasElement} canvas */
export function getContext(canvas) {
  const context = canvas.getContext('2d');
  if (!context) throw new Error(`the browser cannot create a ${canvas.width}x${canvas.height} canvas`);
  return context;
}

/**
 * Positions `element` over `rect`, in a parent that spans `size` pixels.
 * @param {HTMLElement} element
 * @param {Rect} rect
 * @param {Size} size
 */
export function positionElement(element, rect, size) {
  element.style.left = `${100 * rect.x / size.width}%`;
  element.style.top = `${100 * rect.y / size.height}%`;
  element.style.width = `${100 * rect.width / size.width}%`;
  element.style.height = `${100 * rect.height / size.height}%`;
}

/** @type {Partial<Record<string, Point>>} */
export const ARROW_KEY_STEPS = {
  ArrowLeft: {x: -1, y: 0},
  ArrowRight: {x: 1, y: 0},
  ArrowUp: {x: 0, y: -1},
  ArrowDown: {x: 0, y: 1},
};

/**
 * Returns true if `event` is a browser shortcut, such as Alt+Left or Ctrl+click.
 * @param {KeyboardEvent | MouseEvent} event
 */
export const isBrowserShortcut = (event) => event.altKey || event.ctrlKey || event.metaKey;
