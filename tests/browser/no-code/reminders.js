// "Remind me", and the way out of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "../inspect.js";
import { button, newShopper, newVisitor, record, see, seeNo } from "../shopper.js";
import { admin, createSale, inSeconds, mailbox } from "../stack.js";
import { linkIn, logInByEmail } from "./steps.js";

export function reminderTests() {
  test("a reminder outlives the login, can be undone, and is unsubscribed from", async (t) => {
    const later = { starts_at: inSeconds(86_400), ends_at: inSeconds(90_000) };
    const [sale, other, page] = await Promise.all([
      createSale({ ...later, title: "Ash glaze bowls" }),
      createSale(later),
      newVisitor(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Remind me").waitFor();
    await inspect(page, "reminder-offered");
    await button(page, "Remind me").click();
    const email = await logInByEmail(page);
    await see(page, `A reminder is set for ${email}.`);
    await page.reload();
    await see(page, "A reminder is set");
    await inspect(page, "reminder-set");

    const calls = record(page, /\/reminder$/);
    await page.goto(`/sales/${other.id}`);
    await button(page, "Remind me").click();
    await button(page, "Cancel the reminder").click();
    await button(page, "Remind me").click();
    await see(page, "A reminder is set");
    assert.equal(calls.length, 3);

    await admin("PATCH", `/admin/sales/${sale.id}`, { starts_at: inSeconds(120) });
    const mail = await mailbox.waitFor(email, /Ash glaze bowls/);
    const reader = await newVisitor(t);
    await reader.goto(linkIn(mail, "/unsubscribe/"));
    await see(reader, "Stop reminders?");
    await inspect(reader, "unsubscribe");
    await page.reload();
    await see(page, "A reminder is set");
    const asked = () => page.waitForResponse(/\/reminder$/).then((response) => response.json());
    await button(reader, "Stop all reminders").click();
    await see(reader, "Your reminders are off");
    const [answer] = await Promise.all([asked(), page.reload()]);
    assert.deepEqual(answer, { is_set: false });
    await button(page, "Remind me").waitFor();

    await reader.goto("/unsubscribe/cut-short");
    await button(reader, "Stop all reminders").click();
    await see(reader, "This link does not work");
  });

  test("a buyer with no e-mail address is offered no reminder", async (t) => {
    const [sale, page] = await Promise.all([
      createSale({ starts_at: inSeconds(1800) }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Not open yet").waitFor();
    await seeNo(page, "Remind me");
  });
}
