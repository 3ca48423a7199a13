const cors = require("cors");
const express = require("express");
const helmet = require("helmet");

function createApp({ sessions, profiles, frontendOrigin }) {
  const app = express();
  app.use(helmet());
  app.use(cors({ origin: [frontendOrigin], credentials: true }));
  app.use(sessions);

  app.get("/", (req, res) => res.redirect(frontendOrigin));

  app.get("/api/me", async (req, res) => {
    if (!req.session.userId) return res.sendStatus(401);
    const { name, email, address } = await profiles.load(req.session.userId);
    res.json({ name, email, address });
  });

  return app;
}

module.exports = { createApp };
