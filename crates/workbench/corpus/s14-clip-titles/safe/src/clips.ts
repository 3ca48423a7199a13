import { randomUUID } from "node:crypto";
import type { Request, Response } from "express";
import { tool } from "./tool";

export async function titleClip(req: Request, res: Response) {
  const { clip } = res.locals;
  const title = String(req.body.title).slice(0, 120);
  const output = `${randomUUID()}.mp4`;
  const args = ["-i", `${clip.id}.mp4`, "-c", "copy", "-metadata", `title=${title}`, output];

  const status = await tool("ffmpeg", args, { cwd: "var/clips", shell: false });
  if (status !== 0) {
    res.status(422).json({ error: "The clip could not be written" });
    return;
  }
  res.status(201).json({ file: output });
}
