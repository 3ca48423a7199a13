import type { Pool } from "pg";
import { remember } from "./memo";

interface Viewer {
  tenantId: string;
  userId: string;
}

export function monthlyTotals(pool: Pool, viewer: Viewer, year: number) {
  return remember(`totals:${viewer.tenantId}:${year}`, 300, async () => {
    const { rows } = await pool.query(
      `SELECT date_trunc('month', placed_at) AS month, sum(total_cents) AS cents
         FROM orders
        WHERE tenant_id = $1 AND extract(year FROM placed_at) = $2
        GROUP BY 1 ORDER BY 1`,
      [viewer.tenantId, year],
    );
    return rows;
  });
}
