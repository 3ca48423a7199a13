import { expect, test } from "vitest";

import { total } from "../src/shipping";

test("an empty order costs nothing", () => {
  expect(total([])).toBe(0);
});

test("a small order pays for shipping", () => {
  expect(total([{ cents: 1200, quantity: 2 }])).toBe(2899);
});

test("a large order ships free", () => {
  expect(total([{ cents: 4000, quantity: 2 }])).toBe(8000);
});
