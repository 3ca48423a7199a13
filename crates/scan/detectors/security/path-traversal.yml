id: path-traversal
class: S12
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Resolve the path, and refuse it unless it is still inside the intended folder; or keep only its last part. Extract archives with a filter."
engine: path-traversal
