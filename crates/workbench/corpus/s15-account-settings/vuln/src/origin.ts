import type { RequestHandler } from "express";

export function sameOrigin(origin: string): RequestHandler {
  return (req, res, next) => {
    if (req.method === "GET" || req.method === "HEAD" || req.get("origin") === origin) next();
    else res.sendStatus(403);
  };
}
