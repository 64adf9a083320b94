// Buyer tokens as shops' own code makes them.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { SignJWT } from "jose";
import { asBuyer, createSale, edgeUrl, placeOrder, setting } from "./stack.js";

const secret = setting("DOORBUSTER_BUYER_SECRET");
const exp = Math.floor(Date.now() / 1000) + 3600;

const signed = (claims, alg = "HS256") =>
  new SignJWT({ sub: "a", aud: "doorbuster", exp, ...claims })
    .setProtectedHeader({ alg })
    .sign(new TextEncoder().encode(secret));

/** With no library, from the claims' own text. */
function handMade(
  claims,
  { alg = "HS256", hash = "sha256", encoding = "base64url", key = secret } = {},
) {
  const body = [JSON.stringify({ alg }), claims]
    .map((part) => Buffer.from(part).toString(encoding))
    .join(".");
  return `${body}.${createHmac(hash, key).update(body).digest(encoding)}`;
}

const me = (token) => asBuyer(token, "GET", "/api/me");

test("each standard HMAC is accepted, with its own hash and the right key only", async () => {
  for (const alg of ["HS256", "HS384", "HS512"])
    assert.equal((await me(await signed({}, alg))).buyer, "a");
  const claims = JSON.stringify({ sub: "a", aud: "doorbuster", exp });
  await assert.rejects(
    me(handMade(claims, { alg: "HS512", hash: "sha256" })),
    /401.*wrong signature/,
  );
  await assert.rejects(
    me(handMade(claims, { alg: "HS512", hash: "sha512", key: "another" })),
    /401.*wrong signature/,
  );
  await assert.rejects(me(handMade(claims, { alg: "RS256" })), /401.*HS256, HS384 or HS512/);
});

test("a numeric id is the same buyer as its digits, and PHP's object is a list", async () => {
  const sale = await createSale({ invited_group: "members" });
  const order = await placeOrder(
    sale,
    await signed({ sub: 42, aud: { 1: "doorbuster" }, groups: { 1: "members" } }),
  );
  assert.equal(
    (await asBuyer(await signed({ sub: "42" }), "GET", `/api/orders/${order.id}`)).buyer,
    "42",
  );
  assert.deepEqual((await me(await signed({ groups: [7, "staff"] }))).groups, ["7", "staff"]);
  assert.equal(
    (await me(handMade(`{"sub":18446744073709551617,"aud":"doorbuster","exp":${exp}}`))).buyer,
    "18446744073709551617",
  );
});

test("padded base64 and times in strings make a login that the cookie keeps", async () => {
  const token = handMade(
    JSON.stringify({ sub: "???>>>", aud: "doorbuster", exp: `${exp}.250000`, nbf: "1" }),
    { encoding: "base64" },
  );
  const session = await fetch(`${edgeUrl}/session`, {
    method: "POST",
    body: new URLSearchParams({ token: `${token}\n` }),
    redirect: "manual",
  });
  assert.equal(session.status, 303);
  const answer = await fetch(`${edgeUrl}/api/me`, {
    headers: { cookie: session.headers.get("set-cookie").split(";")[0] },
  });
  assert.partialDeepStrictEqual(await answer.json(), {
    buyer: "???>>>",
    expires_at: new Date(exp * 1000 + 250).toISOString(),
  });
});

test("what has no one meaning is refused by name", async () => {
  await assert.rejects(
    me(await signed({ sub: 4.2 })),
    /401.*sub: must be a string, or a whole number/,
  );
  await assert.rejects(
    me(await signed({ exp: "tomorrow" })),
    /401.*exp: must be a number of seconds/,
  );
  const sale = await createSale({ invited_group: "members" });
  const ask = asBuyer(
    await signed({ groups: { members: false } }),
    "POST",
    `/api/sales/${sale.id}/links`,
    { lines: [{ sku: "runner", quantity: 1 }] },
  );
  await assert.rejects(ask, /403.*`groups` must be a name or a list of names/);
});
