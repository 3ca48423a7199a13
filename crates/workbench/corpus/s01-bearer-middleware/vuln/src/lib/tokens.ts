import { readFileSync } from "node:fs";
import jwt, { type JwtPayload } from "jsonwebtoken";

const publicKey = readFileSync("/run/secrets/issuer.pub");

export function openToken(token: string): JwtPayload | null {
  try {
    return jwt.verify(token, publicKey, { algorithms: ["RS256"], audience: "api" }) as JwtPayload;
  } catch {
    return null;
  }
}

export function claimsOf(token: string): JwtPayload | null {
  return jwt.decode(token, { json: true });
}
