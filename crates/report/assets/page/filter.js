// Narrows the gaps to those of one file, and to those that hold some words.
import { all, byId } from "./dom.js";

/** @typedef {{ words: string, file: string }} Filter */

const wordsField = /** @type {HTMLInputElement | null} */ (document.getElementById("words"));
const fileField = /** @type {HTMLSelectElement | null} */ (document.getElementById("file"));
const cards = all(".rank article").map((card) => {
  const parts = [...card.children].filter((it) => !it.matches(".commands"));
  return { card, text: parts.map((it) => it.textContent).join(" ").toLowerCase() };
});
/** @type {Set<HTMLDetailsElement>} */
const openedByFilter = new Set();

/** @returns {Filter} */
export const currentFilter = () => ({ words: wordsField?.value ?? "", file: fileField?.value ?? "" });

/**
 * Returns whether there are gaps in such a file.
 * @param {Filter} filter
 */
export function setFilter({ words, file }) {
  if (!wordsField || !fileField || ![...fileField.options].some((it) => it.value === file)) return false;
  wordsField.value = words;
  fileField.value = file;
  applyFilter();
  return true;
}

function applyFilter() {
  const { words, file } = currentFilter();
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  const isOn = wanted.length > 0 || file !== "";
  for (const { card, text } of cards) {
    card.hidden = (file !== "" && card.dataset.file !== file) || !wanted.every((it) => text.includes(it));
  }
  for (const fold of openedByFilter) fold.open = false;
  openedByFilter.clear();
  for (const group of all(".rank, .rank details:has(article)")) {
    group.hidden = isOn && !group.querySelector("article:not([hidden])");
    if (isOn && !group.hidden && group instanceof HTMLDetailsElement && !group.open) {
      group.open = true;
      openedByFilter.add(group);
    }
  }
  const matches = cards.filter((it) => !it.card.hidden).length;
  byId("matches").textContent = isOn ? `${matches} of the ${cards.length} listed` : "";
}

if (wordsField) {
  byId("filter").hidden = false;
  byId("filter").addEventListener("input", applyFilter);
}
