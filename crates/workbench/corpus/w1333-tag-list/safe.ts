import type { Request, Response } from "express";

const TAGS = /^\w+(,\w+)*,?$/;

export function saveTags(req: Request, res: Response) {
  const tags = String(req.body.tags);
  if (!TAGS.test(tags)) {
    res.status(422).json({ error: "Tags are words with commas between them" });
    return;
  }
  res.json({ tags: tags.split(",") });
}
