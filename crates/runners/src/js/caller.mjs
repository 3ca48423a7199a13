// Finds out whose code made a call.

const NativeError = Error;
const DEEPEST = 50;

/** @param {Function} callee A function that is running now. */
export function callerFile(callee) {
  return callerFiles(callee, 1)[0] ?? "";
}

/** @param {Function} callee @returns {string[]} From the nearest caller outwards. */
export function callerFiles(callee = callerFiles, most = DEEPEST) {
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  NativeError.stackTraceLimit = most;
  NativeError.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? "");
  const holder = { stack: /** @type {string[]} */ ([]) };
  NativeError.captureStackTrace(holder, callee);
  const files = holder.stack;
  NativeError.prepareStackTrace = prepareStackTrace;
  NativeError.stackTraceLimit = stackTraceLimit;
  return files;
}

/** @param {string} file */
export function isDependency(file) {
  return file.includes("/node_modules/") || file.startsWith("node:");
}
