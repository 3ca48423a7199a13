export function put(root: Record<string, unknown>, dotted: string, value: unknown): void {
  const steps = dotted.split(".");
  const last = steps.pop()!;
  let node = root;
  for (const step of steps) {
    node[step] ??= {};
    node = node[step] as Record<string, unknown>;
  }
  node[last] = value;
}
