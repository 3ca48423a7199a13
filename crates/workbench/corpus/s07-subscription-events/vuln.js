import express from "express";
import Stripe from "stripe";

const stripe = new Stripe(process.env.STRIPE_KEY);
export const router = express.Router();

async function billingEvent(req, res) {
  let event;
  try {
    event = JSON.parse(req.body);
  } catch {
    return res.sendStatus(400);
  }

  if (event.type === "customer.subscription.updated") {
    const { customer, status } = event.data.object;
    const { metadata } = await stripe.customers.retrieve(customer);
    await req.app.locals.accounts.setPlanStatus(metadata.accountId, status);
  }
  res.json({ received: true });
}

router.post("/webhooks/stripe", express.raw({ type: "application/json" }), billingEvent);
