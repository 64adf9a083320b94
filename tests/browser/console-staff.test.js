// Staff, their roles and their activity, in the console.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DEEDS } from "../../origin/console/lib/deeds.js";
import {
  buttonsOf,
  confirm,
  field,
  fillIn,
  goTo,
  inspect,
  newMember,
  newOperator,
  newStranger,
  press,
  search,
  sees,
  signIn,
} from "./console-operator.js";
import { admin, createSale, eventually, placeOrder, unique } from "./stack.js";

const sectionsOf = (page) =>
  page.getByRole("navigation", { name: "Console" }).getByRole("link").allTextContents();

test("a key is shown once, signs in, and when revoked leaves nothing behind", async (t) => {
  const order = await placeOrder(await createSale());
  const name = unique("<b>Help desk</b>");
  const permissions = ["clipboard-read", "clipboard-write"];
  const owner = await newOperator(t, "/staff", { permissions });
  await press(owner, "Add staff");
  await field(owner, "Name").fill(` ${name} `);
  await field(owner, "Role").selectOption("support");
  await sees(owner.getByRole("dialog"), "Cannot change a sale");
  await inspect(owner, "staff-add");
  await owner.getByRole("button", { name: "Add and show the key" }).dblclick();
  await press(owner, "Copy");
  await sees(owner, "Copied.");
  await owner.keyboard.press("Escape");
  await inspect(owner, "staff-key");
  const key = await owner.evaluate(() => navigator.clipboard.readText());
  await confirm(owner, "Done");
  assert.equal((await owner.content()).includes(key), false);
  const { staff } = await admin("GET", "/admin/staff");
  assert.equal(staff.filter((member) => member.name === name).length, 1);
  await inspect(owner, "staff");

  const page = await newStranger(t, "/console/");
  await inspect(page, "sign-in");
  await signIn(page, `${key}\u200b `);
  await sees(page.getByRole("banner"), name);
  await search(page, order.buyer);
  await page.locator(`a[title="${order.id}"]`).click();
  await press(page, "Record payment");
  await field(page, "Payment id").fill("half typed");

  await press(owner.getByRole("row").filter({ hasText: name }), "Revoke");
  await confirm(owner, "Revoke the key");
  await sees(page, "Your key no longer works");
  await inspect(page, "revoked");
  const left = await page.evaluate(() => ({
    stored: sessionStorage.length,
    address: location.hash,
    typed: [...document.querySelectorAll("input")].map(({ value }) => value),
  }));
  assert.deepEqual(left, { stored: 0, address: "#/", typed: [""] });
  assert.doesNotMatch(await page.content(), new RegExp(`Help desk|${order.buyer}|${order.id}`));
});

test("each role is offered only what it may do, whoever used the tab before", async (t) => {
  const sale = await createSale();
  const [held, paid] = await Promise.all([placeOrder(sale), placeOrder(sale)]);
  await admin("POST", `/admin/orders/${paid.id}/pay`, { payment_id: unique("pi") });
  const forHeld = ["Extend", "Record payment", "Cancel order"];
  const page = await newStranger(t, "/console/");

  async function buttonsAt(order) {
    await goTo(page, `/orders/${order.id}`);
    await page.getByRole("heading", { name: order.id.slice(-12) }).waitFor();
    return buttonsOf(page);
  }

  for (const [role, sections, onHeld, onPaid] of [
    ["manager", ["Sales", "Orders", "Mails", "Webhooks", "Activity"], forHeld, ["Ship", "Refund"]],
    ["support", ["Sales", "Orders", "Mails"], forHeld, ["Refund"]],
    ["warehouse", ["Sales", "Orders"], [], ["Ship"]],
    ["viewer", ["Sales"]],
  ]) {
    const { key } = await admin("POST", "/admin/staff", { name: unique(role), role });
    await signIn(page, key);
    await page.getByRole("heading", { name: "Sales" }).waitFor();
    assert.deepEqual(await sectionsOf(page), sections, role);
    if (onHeld) {
      assert.deepEqual(await buttonsAt(held), onHeld, role);
      assert.deepEqual(await buttonsAt(paid), onPaid, role);
    }
    await goTo(page, "/staff");
    await sees(page, "This page is not for your role");
    await press(page, "Sign out");
  }
});

test("a viewer's address of an order or a buyer shows neither", async (t) => {
  const sale = await createSale();
  const order = await placeOrder(sale);
  const { page } = await newMember(t, "viewer", `/orders/${order.id}`);
  await sees(page, "This page is not for your role");
  await inspect(page, "outside-role");
  assert.equal(await page.getByRole("search").count(), 0);
  for (const route of [`/buyer?id=${order.buyer}`, `/sales/${sale.id}/orders`, "/new"]) {
    await page.getByRole("link", { name: "Go to the sales" }).click();
    await page.getByRole("heading", { name: "Sales" }).waitFor();
    await goTo(page, route);
    await sees(page, "This page is not for your role");
  }
});

test("the activity list says who did what, and is filtered", async (t) => {
  const sale = await createSale();
  const order = await placeOrder(sale);
  const { page, member } = await newMember(t, "manager", `/orders/${order.id}`);
  await press(page, "Cancel order");
  await confirm(page, "Cancel the order");
  await admin("POST", `/admin/sales/${sale.id}/pause`);

  async function lists(filters, deeds) {
    await fillIn(page, { Who: "", "Sale id": "", "Order id": "", ...filters });
    await press(page, "Filter");
    await eventually(async () =>
      assert.deepEqual(await page.locator("td[data-label=What]").allTextContents(), deeds),
    );
  }
  await page.getByRole("link", { name: "Activity" }).click();
  await lists({ "Sale id": sale.id }, [
    "Paused the sale",
    "Cancelled the order",
    "Created the sale",
  ]);
  await inspect(page, "activity");
  await lists({ Who: `${member.name} ` }, ["Cancelled the order"]);
  await lists({ Who: "The owner", "Sale id": sale.id }, ["Paused the sale", "Created the sale"]);
  await lists({ "Order id": `…${order.id.slice(-12)}` }, ["Cancelled the order"]);
});

test("every change that the API offers has plain words", async () => {
  const { paths } = await admin("GET", "/openapi.json");
  const changes = Object.entries(paths)
    .filter(([path]) => path.startsWith("/admin/") && !path.startsWith("/admin/imports/"))
    .flatMap(([, { post, put, patch, delete: remove }]) => [post, put, patch, remove])
    .flatMap((operation) => operation?.operationId ?? []);
  assert.deepEqual(changes.toSorted(), Object.keys(DEEDS).toSorted());
});
