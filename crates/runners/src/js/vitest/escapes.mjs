// Notices when Vitest loads the owner's files, in place of the copy's: no mutant would then run.

import { isOwners } from "../setup.mjs";

/** @param {any} vitest @returns {string[]} */
export function escapedFiles(vitest) {
  return vitest.projects
    .flatMap((/** @type {any} */ project) => {
      const server = project.vite ?? project.server;
      const environments = Object.values(server.environments ?? { only: server });
      return environments.flatMap((environment) => [...environment.moduleGraph.fileToModulesMap.keys()]);
    })
    .filter(isOwners);
}
