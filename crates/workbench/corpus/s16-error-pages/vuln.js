import { randomUUID } from "node:crypto";

export function errorPages(logger, env = process.env) {
  const detailed = env.ERROR_DETAILS !== "off";

  return (error, req, res, next) => {
    if (res.headersSent) return next(error);

    const status = error.status ?? 500;
    const reference = randomUUID();
    logger.error({ reference, method: req.method, path: req.path, err: error });

    const body = { reference, message: status < 500 ? error.message : "Something went wrong" };
    if (detailed) {
      body.stack = error.stack;
      body.query = error.sql;
    }
    res.status(status).json(body);
  };
}
