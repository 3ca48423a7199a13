// What Jest's `runtime` option points at. Jest can only require it, so the host fills it in.

module.exports = { __esModule: true, default: undefined };
