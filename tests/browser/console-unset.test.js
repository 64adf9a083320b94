// The console of an origin that has no webhook address and no mail server.
import assert from "node:assert/strict";
import { test } from "node:test";
import { goTo, inspect, newOperator, press, sees } from "./console-operator.js";
import { useOwnStack } from "./stack.js";

await useOwnStack({ shop: false });

test("nothing is said to be tried, and the warning can be put away", async (t) => {
  const page = await newOperator(t, "/webhooks");
  const warnings = page.getByRole("complementary", { name: "Warnings" });
  await sees(warnings, "No webhook address is set");
  await sees(page, "Webhooks are not set up");
  assert.equal(await page.getByText("Being tried").count(), 0);
  await inspect(page, "webhooks-unset");
  await press(warnings, "Hide");
  assert.equal(await warnings.innerText(), "");
  await goTo(page, "/mails");
  await sees(page, "Mail is not set up");
});
