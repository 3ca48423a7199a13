// Finds out whose code made a call.

const NativeError = Error;

/** @param {Function} callee A function that is running now. */
export function callerFile(callee) {
  const { prepareStackTrace, stackTraceLimit } = NativeError;
  NativeError.stackTraceLimit = 1;
  NativeError.prepareStackTrace = (_, sites) => sites[0]?.getFileName() ?? "";
  const holder = { stack: "" };
  NativeError.captureStackTrace(holder, callee);
  const file = holder.stack;
  NativeError.prepareStackTrace = prepareStackTrace;
  NativeError.stackTraceLimit = stackTraceLimit;
  return file;
}

/** @param {string} file */
export function isDependency(file) {
  return file.includes("/node_modules/") || file.startsWith("node:");
}
