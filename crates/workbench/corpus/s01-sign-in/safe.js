const { promisify } = require("node:util");
const argon2 = require("argon2");
const express = require("express");
const { rateLimit } = require("express-rate-limit");

module.exports = function sessionRoutes({ users, csrf }) {
  const router = express.Router();
  const attempts = rateLimit({ windowMs: 15 * 60 * 1000, limit: 10 });

  async function signIn(req, res) {
    const user = await users.findByEmail(String(req.body.email).toLowerCase());
    if (!user || !(await argon2.verify(user.passwordHash, String(req.body.password)))) {
      return res.status(401).render("sign-in", { error: "Wrong email or password" });
    }
    const basket = req.session.basket ?? [];
    await promisify(req.session.regenerate).call(req.session);
    req.session.userId = user.id;
    req.session.basket = basket;
    res.redirect("/account");
  }

  async function signOut(req, res) {
    await promisify(req.session.destroy).call(req.session);
    res.redirect("/");
  }

  router.post("/sign-in", attempts, csrf, signIn);
  router.post("/sign-out", csrf, signOut);
  return router;
};
