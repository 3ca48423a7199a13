id: open-redirect
class: CWE-601
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Redirect only to a path of your own site, or to a host from a fixed list."
engine: open-redirect
