import { can } from "./permissions.js";

export async function publishArticle(req, res) {
  const { db } = req.app.locals;
  const article = await db("articles").where({ id: req.params.id }).first();
  if (!article) return res.sendStatus(404);
  if (!can(db, req.user, "publish", article.section_id)) {
    return res.sendStatus(403);
  }
  await db("articles").where({ id: article.id }).update({
    state: "published",
    published_at: db.fn.now(),
    published_by: req.user.id,
  });
  res.sendStatus(204);
}
