import { table } from "../html/table.js";

export async function guestBook(req, res) {
  const entries = await req.app.locals
    .db("guest_entries")
    .select("name", "message")
    .orderBy("created_at", "desc")
    .limit(50);

  const rows = entries.map((entry) => [entry.name, entry.message]);
  const body = table(rows, { striped: true, text: true });
  res.type("html").send(`<!doctype html><title>Guest book</title>${body}`);
}
