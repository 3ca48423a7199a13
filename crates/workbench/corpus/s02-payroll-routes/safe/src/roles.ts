import type { RequestHandler } from "express";

const LADDER = ["employee", "manager", "accountant", "owner"];

export function atLeast(role: string): RequestHandler {
  return (_req, res, next) => {
    const { user } = res.locals;
    if (!user) return void res.sendStatus(401);
    if (LADDER.indexOf(user.role) < LADDER.indexOf(role)) return void res.sendStatus(403);
    next();
  };
}
