id: prototype-pollution
class: S13
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}", "**/bin/*"]
resolution: "Refuse the keys `__proto__`, `constructor` and `prototype`, or keep the data in a `Map`."
engine: prototype-pollution
