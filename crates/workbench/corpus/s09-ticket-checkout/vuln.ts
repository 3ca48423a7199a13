import { PrismaClient } from "@prisma/client";
import type { Request, Response } from "express";
import Stripe from "stripe";
import { z } from "zod";

const prisma = new PrismaClient();
const stripe = new Stripe(process.env.STRIPE_KEY!);

const Basket = z.object({
  ticketId: z.string().uuid(),
  quantity: z.number().int().min(1).max(10),
  priceCents: z.number().int().positive(),
});

export async function startCheckout(req: Request, res: Response) {
  const basket = Basket.parse(req.body);
  const ticket = await prisma.ticket.findUniqueOrThrow({ where: { id: basket.ticketId } });
  const intent = await stripe.paymentIntents.create({
    amount: basket.priceCents * basket.quantity,
    currency: ticket.currency,
    metadata: { ticketId: ticket.id, quantity: basket.quantity, buyer: res.locals.user.id },
  });
  res.json({ clientSecret: intent.client_secret });
}
