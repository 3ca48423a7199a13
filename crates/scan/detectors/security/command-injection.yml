id: command-injection
class: S14
severity: high
files: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py}", "**/bin/*"]
resolution: "Run the program without a shell, and pass each value as an argument of its own (`execFile`, or `subprocess.run` with a list)."
engine: command-injection
