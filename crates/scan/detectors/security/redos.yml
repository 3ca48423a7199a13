id: redos
class: CWE-1333
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Rewrite the pattern so that a text can match it in only one way, or limit the length first. Escape text that becomes a pattern."
engine: redos
