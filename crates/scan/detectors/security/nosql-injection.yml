id: nosql-injection
class: S4
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Check that the value is a string before the query, or compare it with `$eq`, so that it cannot be an operator."
engine: nosql-injection
