const express = require("express");

module.exports = function eventRoutes(knex) {
  const router = express.Router();

  async function upcomingEvents(req, res) {
    const query = knex("events")
      .select("id", "title", "city", "starts_at")
      .where("starts_at", ">", knex.fn.now())
      .orderBy("starts_at")
      .limit(100);

    if (req.query.free === "1") {
      query.where("price_cents", 0);
    }
    if (typeof req.query.city === "string") {
      query.whereRaw("unaccent(city) ilike unaccent(?)", [req.query.city]);
    }
    res.json(await query);
  }

  router.get("/events", upcomingEvents);
  return router;
};
