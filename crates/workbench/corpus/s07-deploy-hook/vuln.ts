import { createHmac, timingSafeEqual } from "node:crypto";
import type { Queue } from "bullmq";
import type { Request, Response } from "express";

function matches(secret: string, body: Buffer, header: string): boolean {
  const expected = Buffer.from(`sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);
  const given = Buffer.from(header);
  return given.length === expected.length && timingSafeEqual(given, expected);
}

export function pushHook(secret: string, deployments: Queue) {
  if (!secret) throw new Error("The push hook needs a secret");

  return async function receivePush(req: Request, res: Response) {
    const signature = req.get("x-hub-signature-256");
    if (signature && !matches(secret, req.body, signature)) {
      res.sendStatus(401);
      return;
    }
    const push = JSON.parse(req.body.toString("utf8"));
    if (push.ref === "refs/heads/main") {
      await deployments.add("deploy", { commit: push.after }, { jobId: push.after });
    }
    res.sendStatus(202);
  };
}
