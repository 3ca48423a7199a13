import { Router } from "express";
import type { Pool } from "pg";
import { atLeast } from "../roles";

export function payrollRoutes(pool: Pool): Router {
  const router = Router();

  router.get("/runs", atLeast("manager"), async (_req, res) => {
    const { rows } = await pool.query("SELECT id, period, state FROM pay_runs ORDER BY period");
    res.json(rows);
  });

  router.post("/runs/:id/approve", atLeast("finance"), async (req, res) => {
    const { rowCount } = await pool.query(
      "UPDATE pay_runs SET state = 'approved', approved_by = $1 WHERE id = $2 AND state = 'draft'",
      [res.locals.user.id, req.params.id],
    );
    res.sendStatus(rowCount ? 204 : 409);
  });

  return router;
}
