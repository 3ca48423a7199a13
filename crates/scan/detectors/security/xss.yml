id: xss
class: S5
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Escape the value for HTML, or set it as text. If it has to be markup, pass it through a sanitiser such as DOMPurify."
engine: xss
