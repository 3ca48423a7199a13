id: ssrf
class: S6
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Fix the scheme and the host in the code, or parse the address and check its host against a fixed list."
engine: ssrf
