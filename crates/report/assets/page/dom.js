// Small helpers that the page's scripts share.

export const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * The viewer's own links leave a `%` in a name as it is.
 * @param {string} part
 */
export function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/**
 * Reads a key, after writing it if there is a value. A browser may deny storage to a local file.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} key
 * @param {string} [value]
 */
export function stored(storage, key, value) {
  try {
    if (value !== undefined) window[storage].setItem(key, value);
    return window[storage].getItem(key);
  } catch {
    return null;
  }
}
