import { createHash, randomBytes } from "node:crypto";
import type { Request, Response } from "express";
import { Redis } from "ioredis";

const redis = new Redis(process.env.REDIS_URL!);
const ACCESS_SECONDS = 3600;

const sha256 = (text: string) => createHash("sha256").update(text).digest("base64url");

export async function exchangeCode(req: Request, res: Response) {
  const { code, client_id, redirect_uri, code_verifier } = req.body;
  const stored = await redis.get(`code:${sha256(String(code))}`);
  const grant = stored && JSON.parse(stored);
  if (
    !grant ||
    grant.clientId !== client_id ||
    grant.redirectUri !== redirect_uri ||
    grant.challenge !== sha256(String(code_verifier))
  ) {
    res.status(400).json({ error: "invalid_grant" });
    return;
  }
  const token = randomBytes(32).toString("base64url");
  await redis.set(`access:${sha256(token)}`, stored, "EX", ACCESS_SECONDS);
  res.set("cache-control", "no-store");
  res.json({ access_token: token, token_type: "Bearer", expires_in: ACCESS_SECONDS });
}
