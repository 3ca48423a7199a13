id: sql-injection
class: S4
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Pass values as bound parameters. Take the names of tables and columns from a fixed list."
engine: sql-injection
