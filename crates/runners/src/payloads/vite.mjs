// Loads a harness through Vitest or Vite, with the plugins and aliases of the project's config.

import { dirname, isAbsolute } from "node:path";
import { parseArgs } from "node:util";
import { findUp, importOwn } from "./packages.mjs";
import { resolveSource } from "./resolve.mjs";

const EXTENSIONS = ["ts", "mts", "cts", "js", "mjs", "cjs"];

/** The folder of the nearest config. @param {import("./serve.mjs").Order} order @param {string[]} stems */
function configFolder({ harness, root }, ...stems) {
  const config = findUp(dirname(harness), ...stems.flatMap((stem) => EXTENSIONS.map((end) => `${stem}.config.${end}`)));
  return config?.startsWith(`${root}/`) ? dirname(config) : process.cwd();
}

/** Adds tsconfig paths where the config resolves nothing, and notes what is loaded. @param {string[]} loaded */
function plugin(loaded) {
  return {
    name: "incisor-payloads",
    enforce: "post",
    resolveId: (/** @type {string} */ id, importer = "") => (isAbsolute(importer) ? resolveSource(id, importer) : undefined),
    transform: (/** @type {string} */ _, /** @type {string} */ id) => void loaded.push(id),
  };
}

/** @type {import("./loaders.mjs").Load} */
export async function withVitest(order, loaded) {
  const flags = parseArgs({ args: order.vitestArgs, strict: false, options: { config: { type: "string", short: "c" } } });
  const { config: named } = flags.values;
  if (!named) process.chdir(configFolder(order, "vitest", "vite"));
  Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });
  const { createVitest } = await importOwn("vitest", "./node");
  const options = { watch: false, api: false, ui: false, coverage: { enabled: false }, ...(named && { config: named }) };
  const vitest = await createVitest("test", options, { plugins: [plugin(loaded)] });

  const holds = (/** @type {any} */ it) => order.harness.startsWith(`${it.config.root}/`) && !it.config.browser?.enabled;
  const depth = (/** @type {any} */ it) => it.config.root.length;
  const project = [...vitest.projects].filter(holds).toSorted((a, b) => depth(b) - depth(a))[0] ?? vitest;
  const { env, defines, environment, environmentOptions } = project.config;
  Object.assign(process.env, env);
  Object.assign(globalThis, defines);
  if (["jsdom", "happy-dom"].includes(environment)) {
    const { builtinEnvironments } = await importOwn("vitest", "./runtime", "./environments");
    // Vite's transforms run in this process too, and need Node's own.
    const kept = { ArrayBuffer, Uint8Array, URL };
    await builtinEnvironments[environment].setup(globalThis, environmentOptions ?? {});
    Object.assign(globalThis, kept);
  }
  return project.import ? project.import(order.harness) : project.runner.executeFile(order.harness);
}

/** @type {import("./loaders.mjs").Load} */
export async function withVite(order, loaded) {
  process.chdir(configFolder(order, "vite"));
  const { createServer } = await importOwn("vite", ".");
  const server = await createServer({
    appType: "custom",
    logLevel: "error",
    optimizeDeps: { noDiscovery: true },
    plugins: [plugin(loaded)],
    // It listens on no port.
    server: { middlewareMode: true, hmr: false, ws: false, watch: null },
  });
  return server.ssrLoadModule(order.harness);
}
