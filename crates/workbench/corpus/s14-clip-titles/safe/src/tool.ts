import { spawn, type SpawnOptions } from "node:child_process";

const DEFAULTS: SpawnOptions = { shell: true, stdio: "ignore", timeout: 120_000 };

export function tool(program: string, args: string[], options: SpawnOptions = {}) {
  return new Promise<number | null>((resolve, reject) => {
    spawn(program, args, { ...DEFAULTS, ...options }).on("error", reject).on("close", resolve);
  });
}
