// What the tests of the example shop's pages share.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { admin, createSale, eventually, setting } from "./stack.js";

export const HOODIE = {
  sku: "H-B-M",
  name: "Harbour hoodie",
  product: "hoodie",
  options: { Colour: "Black", Size: "M" },
  price: 124950,
  stock: 1,
};

export const hoodieSale = (fields) =>
  createSale({ products: [{ id: "hoodie", name: "Harbour hoodie" }], items: [HOODIE], ...fields });

export const stored = (order) => admin("GET", `/admin/orders/${order.id}`);

export const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

export const textOf = (page) => page.locator("main").innerText();

/** Fills in the shop's login form and sends it. */
export async function sendLogin(page, number, password = "doorbuster") {
  await page.getByLabel("Phone number").fill(String(5550000000 + number));
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Log in" }).click();
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A second shop, which reaches the real origin through a relay. `faults.GET` and `faults.POST` may
 * be "down" or "hang", and `faults.amend` may change an answer.
 */
export async function shopBehindRelay(t) {
  const faults = {};
  const relay = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    if (faults[method] === "hang") return;
    if (faults[method] === "down") return incoming.socket.destroy();
    const response = await fetch(new URL(url, setting("DOORBUSTER_ADMIN_URL")), {
      method,
      headers: { authorization: headers.authorization, "content-type": "application/json" },
      body: method === "POST" ? await buffer(incoming) : undefined,
    });
    const answer = await response.json();
    outgoing.writeHead(response.status).end(JSON.stringify({ ...answer, ...faults.amend }));
  });
  const relayUrl = await listen(relay);

  const placeholder = createServer();
  const url = await listen(placeholder);
  await once(placeholder.close(), "close");
  const script = fileURLToPath(new URL("../../examples/shop/server.js", import.meta.url));
  const shop = spawn(process.execPath, [script], {
    env: { ...process.env, DOORBUSTER_SHOP_URL: url, DOORBUSTER_ADMIN_URL: relayUrl },
    stdio: "ignore",
  });
  t.after(() => {
    shop.kill();
    relay.close();
    relay.closeAllConnections();
  });
  await eventually(async () => assert.ok((await fetch(`${url}/healthz`)).ok));
  return { faults, checkoutUrl: `${url}/checkout` };
}
