import Stripe from "stripe";

const stripe = new Stripe(process.env.STRIPE_KEY);

export async function finishPurchase(req, res) {
  const { db } = req.app.locals;
  const checkout = await stripe.checkout.sessions.retrieve(String(req.body.checkoutId));
  if (checkout.client_reference_id !== String(req.user.id)) {
    return res.sendStatus(404);
  }
  if (checkout.payment_status !== "paid") {
    return res.sendStatus(402);
  }

  await db("enrolments")
    .insert({
      user_id: req.user.id,
      course_id: checkout.metadata.courseId,
      checkout_id: checkout.id,
    })
    .onConflict("checkout_id")
    .ignore();
  res.status(201).json({ courseId: checkout.metadata.courseId });
}
