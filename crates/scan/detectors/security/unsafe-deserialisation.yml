id: unsafe-deserialisation
class: CWE-502
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Use a format that holds only data, such as JSON, or the safe loader of this one."
engine: unsafe-deserialisation
