import { LRUCache } from "lru-cache";

const entries = new LRUCache<string, object>({ max: 5000 });

export async function remember<T extends object>(key: string, seconds: number, load: () => Promise<T>) {
  const known = entries.get(key);
  if (known) return known as T;
  const value = await load();
  entries.set(key, value, { ttl: seconds * 1000 });
  return value;
}
