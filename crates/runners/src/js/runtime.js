// Appended to every instrumented file. Declarations only, so that it works before the file's body
// has run, and old syntax only, so that any toolchain takes it.
/* oxlint-disable no-unused-vars */

/** @type {((id: number) => boolean) | undefined} */
var __incisor_probe;

/** @type {import("./probe.mjs").Eye | undefined} */
var __incisor_eye;

/** @param {number} id */
function __incisor(id) {
  if (!__incisor_probe) __incisor_join();
  return /** @type {(id: number) => boolean} */ (__incisor_probe)(id);
}

function __incisor_join() {
  var attach = /** @type {any} */ (globalThis).__incisor_attach;
  var joined = attach ? attach() : { probe: __incisor_spool() };
  __incisor_probe = joined.probe;
  __incisor_eye = joined.eye;
}

/** @param {number} tap @param {number} side @param {unknown} value */
function __incisor_see(tap, side, value) {
  if (!__incisor_probe) __incisor_join();
  if (__incisor_eye) __incisor_eye.see(tap, side, value);
  return value;
}

/** @type {import("./probe.mjs").Lap | undefined} */
var __incisor_counter;

/** @type {import("./probe.mjs").Lap} */
function __incisor_lap(at, file, values) {
  __incisor_counter = __incisor_counter || /** @type {any} */ (globalThis).__incisor_laps;
  return __incisor_counter ? __incisor_counter(at, file, values) : false;
}

// In a child process or worker there is no shim, and the environment may be cleared: use files.
function __incisor_spool() {
  var node = /** @type {any} */ (globalThis.process);
  var fs = node.getBuiltinModule ? node.getBuiltinModule("fs") : node.mainModule.require("fs");
  var spool = "__INCISOR_SPOOL__";
  var trial = fs.readFileSync(spool + "/trial", "utf8").split(" ");
  /** @type {Record<number, boolean>} */
  var seen = {};
  return function (/** @type {number} */ id) {
    if (!seen[id]) {
      seen[id] = true;
      fs.appendFileSync(spool + "/hits-" + trial[0], id + "\n");
    }
    return id === +trial[1];
  };
}
