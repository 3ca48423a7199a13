import type { Request, Response } from "express";

const CATALOG = "https://media.example.com";

export function artworkLink(showId: number): string {
  return `/artwork?src=${encodeURIComponent(`${CATALOG}/shows/${showId}.jpg`)}`;
}

export async function serveArtwork(req: Request, res: Response) {
  const source = URL.parse(String(req.query.src));
  if (source?.origin !== CATALOG) {
    res.status(400).json({ error: "Cannot load that address" });
    return;
  }
  const upstream = await fetch(source, { redirect: "error", signal: AbortSignal.timeout(5000) });
  if (!upstream.ok) {
    res.sendStatus(502);
    return;
  }
  res.set("cache-control", "public, max-age=86400");
  res.type("jpeg").send(Buffer.from(await upstream.arrayBuffer()));
}
