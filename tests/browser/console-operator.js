// An operator at the console, as the origin's binary serves it.
import assert from "node:assert/strict";
import axe from "axe-core";
import { newVisitor } from "./shopper.js";
import { setting } from "./stack.js";

/** Read when it is needed, since a file of tests may start a system of its own. */
export const adminUrl = () => new URL(setting("DOORBUSTER_ADMIN_URL")).origin;

/** At the sign-in page, on a desktop in Berlin. */
export async function newStranger(t, path = "/", options = {}) {
  const page = await newVisitor(t, {
    baseURL: adminUrl(),
    viewport: { width: 1280, height: 800 },
    timezoneId: "Europe/Berlin",
    ...options,
  });
  await page.goto(path);
  return page;
}

export async function signIn(page, key = setting("DOORBUSTER_ADMIN_KEY")) {
  await page.getByLabel("Admin key").fill(key);
  await page.keyboard.press("Enter");
}

/** Signed in, at `route` in the console. */
export async function newOperator(t, route, options) {
  const page = await newStranger(t, `/console/#${route}`, options);
  await signIn(page);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();

export const sees = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

/** It may have faded by the time a slow machine looks. */
export const wasTold = (page, text) =>
  page.locator("#toast").getByText(text).waitFor({ state: "attached" });

export const field = (scope, label) => scope.getByLabel(label, { exact: true });

export async function fillIn(scope, values) {
  for (const [label, value] of Object.entries(values)) await field(scope, label).fill(value);
}

export async function openTab(page, name) {
  await page.getByRole("navigation", { name: "Sale" }).getByRole("link", { name }).click();
  await page.locator("[aria-current=page]", { hasText: name }).waitFor();
}

/** Presses the button in the open dialog, and waits for the dialog to go. */
export async function confirm(page, name) {
  await press(page.getByRole("dialog"), name);
  await page.locator("dialog").waitFor({ state: "detached" });
}

/** Waits until the field is marked as wrong, with this message beside it. */
export const seesAtField = (scope, label, message) =>
  sees(
    field(scope, label).and(scope.locator("[aria-invalid=true]")).locator("..").locator(".error"),
    message,
  );

export const seesCounter = (page, name, value) =>
  page.locator(".counters > div", { hasText: new RegExp(`^${name}${value}$`) }).waitFor();

/** The path of the file that the button saves. */
export async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return saved.path();
}

/** Asks axe-core about the page as it is, and checks that it does not scroll sideways. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ preload: false, resultTypes: ["violations"] }),
  );
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    "the page scrolls sideways",
  );
}

export const PHONE_AT_NIGHT = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
