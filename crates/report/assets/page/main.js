// Shows what the address names: a part of the overview, or a place in the source view.
import { byId, decode, nextTask } from "./dom.js";
import { setFilter } from "./filter.js";
import { arrive, settle } from "./places.js";
import { closeSearch, openSource } from "./source.js";

const title = document.title;

/** @param {boolean} inSource */
function showView(inSource) {
  const isSwitch = byId("source").hidden === inSource;
  byId("overview").hidden = inSource;
  byId("source").hidden = !inSource;
  byId("to-overview").ariaCurrent = inSource ? null : "page";
  byId("to-source").ariaCurrent = inSource ? "page" : null;
  if (!inSource) document.title = title;
  if (isSwitch) byId(inSource ? "source" : "overview").focus({ preventScroll: true });
}

/**
 * Returns whether there is such a part.
 * @param {string} address
 * @param {boolean} isReturn The reader has been at this step before, and may have moved on from its start.
 */
function openOverview(address, isReturn) {
  const file = address.startsWith("gaps/") ? decode(address.slice("gaps/".length)) : "";
  const target = document.getElementById(file ? "survivors" : decode(address) || "overview");
  if (!target || !byId("overview").contains(target)) return false;
  if (file && !isReturn && !setFilter({ words: "", file })) return false;
  if (isReturn || target === byId("overview")) return true;
  if (target.hidden) setFilter({ words: "", file: "" });
  for (let it = target.closest("details"); it; it = it.parentElement?.closest("details") ?? null) it.open = true;
  target.scrollIntoView();
  target.focus({ preventScroll: true });
  return true;
}

async function route() {
  const address = location.hash.slice(1);
  const inSource = /^(mutant|test)(\/|$)/.test(address);
  const isReturn = arrive();
  const { step } = history.state;
  byId("unknown").hidden = true;
  closeSearch();
  // After the event, the browser moves the focus for an address by itself.
  await nextTask();
  if (history.state?.step !== step) return;
  showView(inSource);
  if (!isReturn) scrollTo(0, 0);
  const isKnown = inSource ? await openSource(address) : openOverview(address, isReturn);
  if (history.state?.step !== step) return;
  if (!isKnown) {
    showView(false);
    byId("unknown").textContent = `This report has nothing at #${decode(address)}. It may be from another run.`;
    byId("unknown").hidden = false;
  }
  settle();
}

// The viewer listens on the window for `/`, the arrows and Escape, also while it is hidden.
addEventListener("keydown", (event) => byId("source").hidden && event.stopImmediatePropagation());
// Unlike `hashchange`, it also fires for a link to the address that is shown already.
addEventListener("popstate", route);
route();
