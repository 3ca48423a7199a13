// Starts the embedded viewer, and steers it to the file, line or mutant of an address.
import { byId, decode, nextTask } from "./dom.js";
import { hidePanel, keepAbovePanel, showPanel } from "./panel.js";
import { applyTheme, theme } from "./theme.js";

/**
 * @typedef {import("./panel.js").Mutant} Mutant
 * @typedef {HTMLElement & { shadowRoot: ShadowRoot, updateComplete: Promise<unknown> }} Component
 * @typedef {Component & { report: unknown, context: { result?: unknown } }} Viewer
 * @typedef {Component & { model: { mutants: Mutant[] }, selectedMutant?: Mutant }} FileView
 */

const APP = "mutation-test-report-app";
const RESTYLED = [APP, "mte-mutant-view", "mte-file", "mte-state-filter", "mte-metrics-table", "mte-drawer-test", "mte-breadcrumb"];
const QUERY = /\?(id|line)=([^/]*)$/;
/** @type {Viewer | undefined} */
let viewer;
/** @type {Map<string, import("./panel.js").Note>} */
let notes = new Map();
/** While the address leads, it does not follow the selection. */
let isSteering = false;

const classOf = (/** @type {string} */ name) => /** @type {any} */ (customElements.get(name));

function startViewer() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(byId("source-style").textContent ?? "");
  for (const name of RESTYLED) classOf(name).elementStyles.push(sheet);
  searchOnlySources();
  const report = JSON.parse(byId("report").textContent ?? "");
  notes = new Map(Object.entries(report.notes));
  const app = /** @type {Viewer} */ (document.createElement(APP));
  // It would take the path from the address itself, and knows no query.
  Object.defineProperty(app, "path", { get: () => Reflect.get(classOf(APP).prototype, "path", app), set() {} });
  app.report = report;
  app.addEventListener("theme-changed", () => app.getAttribute("theme") === theme() || applyTheme());
  byId("source").prepend(app);
  applyTheme();
  for (const way of ["previous", "next"]) {
    byId(way).addEventListener("click", () => inside(fileView(), "mte-state-filter")?.dispatchEvent(new Event(way)));
  }
  byId("close").addEventListener("click", deselect);
  return app;
}

/** The page holds no source of a test, so its search for files should not offer those. */
function searchOnlySources() {
  const picker = classOf("mte-file-picker").prototype;
  const property = Object.getOwnPropertyDescriptor(picker, "rootModel");
  Object.defineProperty(picker, "rootModel", {
    ...property,
    set(model) {
      if (model && !this.rootModel) property?.set?.call(this, { systemUnderTestMetrics: model.systemUnderTestMetrics });
    },
  });
}

/**
 * @param {Component | undefined} component
 * @param {string} selector
 */
const inside = (component, selector) => /** @type {Component | undefined} */ (component?.shadowRoot?.querySelector(selector) ?? undefined);
const fileView = () => /** @type {FileView | undefined} */ (inside(inside(viewer, "mte-mutant-view"), "mte-file"));
const clickOn = (/** @type {Element | undefined} */ it) => it?.dispatchEvent(new MouseEvent("click", { bubbles: true }));

/** While it is open, the rest of the page takes no input. */
export function closeSearch() {
  inside(viewer, "mte-file-picker")?.shadowRoot.querySelector("dialog")?.close();
}

function deselect() {
  if (fileView()?.selectedMutant) clickOn(inside(fileView(), "pre"));
  hidePanel();
}

/** @param {Event} event */
function followSelection(event) {
  const { selected, mutant } = /** @type {CustomEvent<{ selected: boolean, mutant: Mutant }>} */ (event).detail;
  const query = selected ? `?id=${encodeURIComponent(mutant.id)}` : "";
  if (!isSteering && !byId("source").hidden) history.replaceState(history.state, "", location.hash.replace(QUERY, "") + query);
  if (!selected) return hidePanel();
  showPanel(mutant, notes.get(mutant.id));
  keepAbovePanel(/** @type {FileView} */ (event.currentTarget).shadowRoot, mutant.id);
}

/**
 * @param {FileView} file
 * @param {string} id
 */
async function select(file, id) {
  const mutant = file.model.mutants.find((it) => it.id === id);
  if (!mutant) return false;
  const box = inside(inside(file, "mte-state-filter"), `#filter-${mutant.status}`);
  if (box instanceof HTMLInputElement && !box.checked) box.click();
  await nextTask();
  clickOn(inside(file, `svg[data-mutant-id="${CSS.escape(id)}"]`));
  return true;
}

/**
 * @param {FileView} file
 * @param {number} line
 */
function point(file, line) {
  const row = file.shadowRoot.querySelectorAll("tr.line")[line - 1];
  row?.classList.add("pointed");
  row?.scrollIntoView({ block: "center" });
  return row !== undefined;
}

/**
 * Returns whether there is such a place.
 * @param {string} address Without its `#`.
 */
export async function openSource(address) {
  const [query = "", key, value = ""] = QUERY.exec(address) ?? [];
  const path = address.slice(0, address.length - query.length).split("/").filter(Boolean).map(decode);
  if (!document.getElementById("report")) return path.length === 1;
  viewer ??= startViewer();
  isSteering = true;
  deselect();
  isSteering = false;
  inside(fileView(), ".pointed")?.classList.remove("pointed");
  Reflect.set(classOf(APP).prototype, "path", path, viewer);
  // The components draw one another in microtasks.
  await nextTask();
  const file = fileView();
  file?.addEventListener("mutant-selected", followSelection);
  if (!key) return viewer.context.result !== undefined;
  if (!file) return false;
  return key === "id" ? select(file, decode(value)) : point(file, Number(value));
}
