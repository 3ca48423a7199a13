import type { NextFunction, Request, Response } from "express";
import { claimsOf } from "../lib/tokens";

export function currentUser(req: Request, res: Response, next: NextFunction) {
  const [scheme, token] = (req.get("authorization") ?? "").split(" ");
  const claims = scheme === "Bearer" && token ? claimsOf(token) : null;
  if (!claims?.sub || !claims.exp || claims.exp * 1000 < Date.now()) {
    res.status(401).json({ error: "Sign in to continue" });
    return;
  }
  res.locals.userId = claims.sub;
  next();
}
