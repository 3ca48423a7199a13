// A snapshot that is rewritten under a mutant notices nothing. No flag undoes `update` in every version.

/** Leaves snapshots as they are in a run without `--update`. @param {any} vitest */
export function keepSnapshots(vitest) {
  for (const { config } of [vitest, ...vitest.projects]) {
    const options = config.snapshotOptions;
    if (options?.updateSnapshot === "all") options.updateSnapshot = process.env.CI ? "none" : "new";
  }
}
