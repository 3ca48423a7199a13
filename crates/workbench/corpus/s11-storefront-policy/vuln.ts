import helmet from "@fastify/helmet";
import Fastify, { type FastifyPluginAsync } from "fastify";

const ASSETS = "https://assets.example.com";

export async function buildServer(pages: FastifyPluginAsync) {
  const server = Fastify({ logger: true });

  await server.register(helmet, {
    contentSecurityPolicy: {
      directives: {
        defaultSrc: ["'self'"],
        scriptSrc: ["'self'", "'unsafe-inline'", ASSETS],
        imgSrc: ["'self'", "data:", ASSETS],
        objectSrc: ["'none'"],
        frameAncestors: ["'none'"],
      },
    },
    hsts: { maxAge: 31536000, includeSubDomains: true },
  });

  await server.register(pages);
  return server;
}
