// Orders for the console's tests to work on.
import assert from "node:assert/strict";
import { SignJWT } from "jose";
import { admin, asBuyer, buyerToken, eventually, setting, unique } from "./stack.js";

export const tokenWithEmail = (email) =>
  new SignJWT({ name: "Test buyer", email, email_verified: true })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(unique("buyer"))
    .setAudience("doorbuster")
    .setExpirationTime("2h")
    .sign(new TextEncoder().encode(setting("DOORBUSTER_BUYER_SECRET")));

export const shownOrder = ({ id }) => admin("GET", `/admin/orders/${id}`);

/** A hold on these quantities by sku, as the shop sees it. */
export async function buyLines(sale, quantities, token) {
  const buyer = token ?? (await buyerToken());
  const lines = Object.entries(quantities).map(([sku, quantity]) => ({ sku, quantity }));
  const link = await eventually(() =>
    asBuyer(buyer, "POST", `/api/sales/${sale.id}/links`, { lines }),
  );
  await eventually(async () =>
    assert.equal((await asBuyer(buyer, "POST", link.url)).state, "held"),
  );
  return eventually(() => shownOrder({ id: link.order_id }));
}

export async function paidOrder(sale, quantities, token) {
  const { id } = await buyLines(sale, quantities, token);
  return admin("POST", `/admin/orders/${id}/pay`, { payment_id: unique("pi") });
}

/** What `make` gives, `count` times, a few at once. */
export async function many(count, make) {
  const made = [];
  while (made.length < count) {
    const length = Math.min(10, count - made.length);
    made.push(...(await Promise.all(Array.from({ length }, () => make()))));
  }
  return made;
}
