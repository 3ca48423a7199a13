import { z } from "zod";
import { put } from "./util/fields";

const FIELDS = ["contact.name", "contact.phone", "address.street", "address.city", "notes"];

const Edits = z.array(z.object({ field: z.string().max(80), value: z.string().max(2000) }));

export function applyEdits(draft: Record<string, unknown>, body: unknown) {
  const touched = new Set<string>();
  for (const { field, value } of Edits.parse(body)) {
    if (!FIELDS.includes(field)) continue;
    put(draft, field, value.trim());
    touched.add(field);
  }
  return { draft, untouched: FIELDS.filter((field) => !touched.has(field)) };
}
