import type { Request, Response } from "express";
import { Pool } from "pg";

const pool = new Pool();
const PAGE_SIZE = 24;
const COLUMNS = ["id", "name", "price_cents", "created_at"];

export async function listProducts(req: Request, res: Response) {
  const page = Math.max(0, Number.parseInt(String(req.query.page), 10) || 0);
  const sort = String(req.query.sort ?? "name");
  const direction = req.query.order === "desc" ? "DESC" : "ASC";

  const { rows } = await pool.query(
    `SELECT ${COLUMNS.join(", ")} FROM products
      WHERE category = $1 AND listed
      ORDER BY ${sort} ${direction}
      LIMIT $2 OFFSET $3`,
    [req.params.category, PAGE_SIZE, page * PAGE_SIZE],
  );

  res.json({ page, products: rows, more: rows.length === PAGE_SIZE });
}
