// Remembers for each step of the history where the reader was, for Back and for a reload.
import { all, stored } from "./dom.js";
import { currentFilter, setFilter } from "./filter.js";

/** @typedef {{ top: number, focus: number, open: number[], filter: import("./filter.js").Filter }} Place */

const PLACES_KEY = `incisor-places ${location.pathname}`;
const stops = all("a, button, summary, input, select, [tabindex]");
const folds = /** @type {HTMLDetailsElement[]} */ (all("details"));
/** @type {Record<string, Place | undefined>} */
const places = JSON.parse(stored("sessionStorage", PLACES_KEY) ?? "{}");
/** The step that is on the screen. It is empty while the page is on its way to another. */
let step = "";

const isSettled = () => step !== "" && history.state?.step === step;

/** Gives the current step its folds and filter back. Returns whether the reader has been there. */
export function arrive() {
  step = "";
  if (!history.state?.step) history.replaceState({ step: String(Math.random()) }, "");
  const place = places[history.state.step];
  if (!place) return false;
  setFilter(place.filter);
  const open = new Set(place.open);
  folds.forEach((fold, at) => (fold.open = open.has(at)));
  return true;
}

/** For when the step's view is drawn. */
export function settle() {
  const place = places[history.state.step];
  if (place) {
    stops[place.focus]?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  }
  step = history.state.step;
  remember();
}

function remember() {
  if (!isSettled()) return;
  places[step] = {
    top: scrollY,
    focus: stops.indexOf(/** @type {HTMLElement} */ (document.activeElement)),
    open: folds.flatMap((fold, at) => (fold.open ? [at] : [])),
    filter: currentFilter(),
  };
}

history.scrollRestoration = "manual";
for (const event of ["click", "focusin", "input"]) addEventListener(event, remember);
// The filter can toggle many folds at once, and remembers them itself.
addEventListener("toggle", ({ target }) => document.activeElement?.parentNode === target && remember(), true);
addEventListener("scroll", () => isSettled() && Object.assign(places[step] ?? {}, { top: scrollY }));
addEventListener("pagehide", () => {
  remember();
  stored("sessionStorage", PLACES_KEY, JSON.stringify(places));
});
