import { PrismaClient } from "@prisma/client";
import type { Request, Response } from "express";

const prisma = new PrismaClient();

type MemberResponse = Response<unknown, { member: { id: number; organisationId: number } }>;

export async function listInvoices(_req: Request, res: MemberResponse) {
  const invoices = await prisma.invoice.findMany({
    where: { organisationId: res.locals.member.organisationId },
    orderBy: { issuedAt: "desc" },
    take: 100,
  });
  res.json(invoices);
}

export async function showInvoice(req: Request, res: MemberResponse) {
  const invoice = await prisma.invoice.findFirst({
    where: { id: Number(req.params.id), organisationId: res.locals.member.organisationId },
    include: { lines: true, customer: true },
  });
  if (!invoice) {
    res.sendStatus(404);
    return;
  }
  res.json(invoice);
}
