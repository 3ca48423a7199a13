import { Router } from "express";

export const settings = Router().post("/email", async (req, res) => {
  const userId = req.session?.userId;
  if (!userId) return res.redirect("/sign-in");
  await req.app.locals.users.changeEmail(userId, String(req.body.email));
  res.redirect("/settings");
});
