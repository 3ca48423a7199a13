// The panel of the selected mutant. It sits below the change, and never on it.
import { byId, make } from "./dom.js";

/**
 * @typedef {{ name: string }} Test
 * @typedef {{ sentences: string[], command: string | null, gap: string | null }} Note
 * @typedef {object} Mutant As the viewer holds it.
 * @property {string} id
 * @property {string} status
 * @property {string} mutatorName
 * @property {string} [description]
 * @property {string} [statusReason]
 * @property {Test[]} [killedByTests]
 * @property {Test[]} [coveredByTests]
 */

const MARGIN = 16;

/** @param {string} text With code between backticks. */
function paragraph(text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return make("p", {}, text);
  return make("p", {}, ...parts.map((part, at) => (at % 2 ? make("code", {}, part) : part)));
}

/**
 * @param {string} title
 * @param {Test[]} tests
 * @param {boolean} open
 */
function testList(title, tests, open) {
  const list = make("ul", {});
  for (const { name } of tests) list.append(make("li", {}, name));
  const summary = make("summary", {}, `${title} (${tests.length})`);
  return tests.length > 0 ? [make("details", { open }, summary, list)] : [];
}

/**
 * @param {Mutant} mutant
 * @param {Note | undefined} note
 */
export function showPanel(mutant, note) {
  const sentences = [mutant.description, ...(note?.sentences ?? [mutant.statusReason])];
  const commands = make("div", { className: "commands" });
  if (note?.command) commands.append(make("button", { type: "button", className: "copy" }, make("code", {}, note.command)));
  if (note?.gap && document.getElementById(note.gap)) {
    commands.append(make("a", { href: `#${encodeURIComponent(note.gap)}` }, "Show its gap"));
  }
  byId("panel-title").replaceChildren(`${mutant.status}: ${mutant.mutatorName} `, make("code", { className: "soft" }, mutant.id));
  byId("panel-body").replaceChildren(
    ...sentences.flatMap((it) => (it ? [paragraph(it)] : [])),
    commands,
    ...testList("Killed by", mutant.killedByTests ?? [], true),
    ...testList("Tests that reach it", mutant.coveredByTests ?? [], false),
  );
  byId("panel").hidden = false;
  if (!byId("panel").contains(document.activeElement)) byId("panel").focus({ preventScroll: true });
}

export function hidePanel() {
  const panel = document.getElementById("panel");
  if (panel?.contains(document.activeElement)) byId("source").focus({ preventScroll: true });
  if (panel) panel.hidden = true;
}

/**
 * Scrolls the selected mutant's lines into the room above the panel, or else where its edit starts.
 * @param {ShadowRoot} file
 * @param {string} id
 */
export function keepAbovePanel(file, id) {
  const rows = [...file.querySelectorAll(".diff-old, .diff-new")].map((it) => it.getBoundingClientRect());
  const edit = file.querySelector(`span[data-mutant-id="${CSS.escape(id)}"]`)?.getClientRects()[0];
  const [top, bottom] = [rows[0]?.top ?? 0, rows.at(-1)?.bottom ?? 0];
  // The panel grows when a list in it is opened.
  const room = innerHeight - parseFloat(getComputedStyle(byId("panel")).maxHeight) - 2 * MARGIN;
  const spare = room - (bottom - top);
  const isInView = top >= MARGIN && bottom <= room + MARGIN;
  const distance = spare < 0 ? (edit?.top ?? top) - MARGIN : top - MARGIN - spare / 2;
  // Even by nothing, as that ends a scroll that the viewer has begun.
  scrollBy({ top: isInView ? 0 : distance, behavior: "instant" });
}
