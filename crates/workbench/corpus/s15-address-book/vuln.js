const { ensureLoggedIn } = require("connect-ensure-login");
const { csrfSync } = require("csrf-sync");
const express = require("express");

const { csrfSynchronisedProtection, generateToken } = csrfSync({
  getTokenFromRequest: (req) => req.body?.token,
});

module.exports = function addressRoutes(addresses) {
  const router = express.Router();
  router.use(ensureLoggedIn(), express.urlencoded({ extended: false }), csrfSynchronisedProtection);

  router.get("/", async (req, res) => {
    res.render("addresses", { list: await addresses.of(req.user.id), token: generateToken(req) });
  });

  router.post("/", async (req, res) => {
    await addresses.add(req.user.id, String(req.body.address));
    res.redirect("/addresses");
  });

  router.get("/:id/remove", async (req, res) => {
    await addresses.remove(req.user.id, req.params.id);
    res.redirect("/addresses");
  });

  return router;
};
