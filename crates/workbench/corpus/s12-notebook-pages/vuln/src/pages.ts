import { readFile } from "node:fs/promises";
import type { Request, Response } from "express";
import { locate } from "./shelf";

export async function readPage(req: Request, res: Response) {
  const name = String(req.query.page ?? "index");
  if (name.includes("..") || name.includes("/") || name.includes("\\")) {
    res.status(400).json({ error: "That is not a page name" });
    return;
  }
  try {
    const text = await readFile(locate(res.locals.user.notebookId, name), "utf8");
    res.json({ name, text });
  } catch {
    res.sendStatus(404);
  }
}
