import path from "node:path";

const ROOT = path.resolve("var", "notebooks");

export function locate(notebookId: number, name: string): string {
  const title = decodeURIComponent(name).normalize("NFC");
  return path.join(ROOT, String(notebookId), `${title}.md`);
}
