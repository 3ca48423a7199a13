// Blanks the simulated page of jsdom or happy-dom. Dependencies hold on to it, so it cannot be replaced.

import { watchCalls } from "./leftovers.mjs";

/**
 * @param {any} page Its global object.
 * @returns {() => boolean} Restores the page as it is now; false if a trial did what cannot be undone.
 */
export function savePage(page) {
  const { document, location, history, customElements } = page;
  if (!document?.documentElement) return () => true;

  const { documentElement: html, head, body } = document;
  const parts = [html, head, body].map((element) => ({
    element,
    children: Array.from(element.childNodes),
    attributes: Array.from(element.attributes, (/** @type {any} */ { name, value }) => [name, value]),
  }));
  const address = location.href;
  let definedElements = false;
  if (customElements) watchCalls(customElements, "define", () => (definedElements = true), page !== globalThis);

  return () => {
    try {
      for (const { element, children, attributes } of parts) {
        const now = element.childNodes;
        if (now.length !== children.length || children.some((child, at) => now[at] !== child)) {
          element.replaceChildren(...children);
        }
        for (const name of element.getAttributeNames()) element.removeAttribute(name);
        for (const [name, value] of attributes) element.setAttribute(name, value);
      }
      page.localStorage?.clear?.();
      page.sessionStorage?.clear?.();
      if (location.href !== address || history.state) history.replaceState(null, "", address);
      return document.body === body && !definedElements && !document.cookie && location.href === address;
    } catch {
      return false;
    }
  };
}
