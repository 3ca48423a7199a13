export interface Item {
  cents: number;
  quantity: number;
}

const FREE_SHIPPING_FROM = 5000;
const SHIPPING = 499;

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}

/** Orders of 50.00 or more ship free. */
export function shipping(items: Item[]): number {
  if (items.length === 0) return 0;
  return subtotal(items) >= FREE_SHIPPING_FROM ? 0 : SHIPPING;
}

export function total(items: Item[]): number {
  return subtotal(items) + shipping(items);
}
