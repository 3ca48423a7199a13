id: code-injection
class: CWE-94
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Do not run text that others can shape. Parse it as data (`JSON.parse`, `Number`, `ast.literal_eval`), or pass it to a fixed template as a value."
engine: code-injection
