// Getting into the console.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  adminUrl,
  assertAccessible,
  field,
  newOperator,
  newStranger,
  PHONE_AT_NIGHT,
  press,
  sees,
  seesAtField,
  signIn,
  wasTold,
} from "./console-operator.js";
import { admin, createSale, setting } from "./stack.js";

test("the files, and nothing else, need no key, and carry the security headers", async () => {
  for (const path of [
    "/console/",
    "/console/main.js",
    "/console/styles/base.css",
    "/console/currencies.json",
  ]) {
    const { status, headers } = await fetch(adminUrl() + path);
    assert.equal(status, 200, path);
    assert.match(
      headers.get("content-security-policy"),
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    assert.equal(headers.get("x-content-type-options"), "nosniff");
  }
  for (const path of ["/console/missing.js", "/admin/sales", "/metrics"])
    assert.equal((await fetch(adminUrl() + path)).status, 401, path);
  assert.equal((await fetch(`${setting("DOORBUSTER_ORIGIN_URL")}/console/`)).ok, false);
});

test("a wrong key and the shop's do not sign in, and only its own tab keeps a key", async (t) => {
  const sale = await createSale({ title: '<img src=x onerror="alert(1)"> 跑鞋' });
  const page = await newStranger(t, "/", PHONE_AT_NIGHT);
  assert.equal(page.url(), `${adminUrl()}/console/`);
  await signIn(page, "不对");
  await seesAtField(page, "Staff or admin key", "does not work here");
  await assertAccessible(page);
  await signIn(page, setting("DOORBUSTER_SHOP_KEY"));
  await seesAtField(page, "Staff or admin key", "the shop's key");
  await signIn(page);
  await sees(page, "New sale");

  await page.reload();
  await page.getByRole("searchbox").fill(sale.id);
  await page.getByRole("link", { name: sale.title }).waitFor();
  await assertAccessible(page);
  assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });
  const other = await page.context().newPage();
  await other.goto("/console/");
  await sees(other, "Staff or admin key");

  await press(page, "Sign out");
  await sees(page, "Staff or admin key");
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});

test("a half-filled form outlives a refused key, and a click that would leave it", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}/settings`);
  await field(page, "Title").fill("Typed with care");
  await page.getByRole("link", { name: "Webhooks" }).click();
  await press(page.getByRole("dialog"), "Stay");
  assert.match(page.url(), /settings$/);

  await page.evaluate(() => sessionStorage.setItem("doorbuster.admin-key", "rotated-away"));
  await sees(page, "Sign in again");
  await signIn(page);
  await press(page, "Save changes");
  await wasTold(page, "Saved 1 change.");
  assert.equal((await admin("GET", `/admin/sales/${sale.id}`)).title, "Typed with care");
});
