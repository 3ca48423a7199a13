import express, { type RequestHandler } from "express";
import { sameOrigin } from "./origin";
import { settings } from "./settings";

export function createSite(origin: string, cookieSession: RequestHandler, shop: RequestHandler) {
  const app = express();
  app.use(cookieSession);
  app.use(express.urlencoded({ extended: false }));
  app.use("/settings", settings);
  app.use(sameOrigin(origin));
  app.use("/shop", shop);
  return app;
}
