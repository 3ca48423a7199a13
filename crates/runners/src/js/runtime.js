// Appended to every instrumented file. Declarations only, so that it works before the file's body
// has run, and old syntax only, so that any toolchain takes it.
/* oxlint-disable no-unused-vars */

/** @type {((id: number) => boolean) | undefined} */
var __incisor_probe;

/** @param {number} id */
function __incisor(id) {
  if (!__incisor_probe) {
    var attach = /** @type {any} */ (globalThis).__incisor_attach;
    __incisor_probe = attach ? attach() : __incisor_spool();
  }
  return /** @type {(id: number) => boolean} */ (__incisor_probe)(id);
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
