// An operator at the console, as the origin's binary serves it.
import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { newVisitor } from "./shopper.js";
import { admin, setting, unique } from "./stack.js";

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
  await page.getByLabel("Staff or admin key").fill(key);
  await page.keyboard.press("Enter");
}

/** Signed in, at `route` in the console. */
export async function newOperator(t, route, options) {
  const page = await newStranger(t, `/console/#${route}`, options);
  await signIn(page);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

/** A new member of the staff, signed in at `route`. */
export async function newMember(t, role, route, options) {
  const member = await admin("POST", "/admin/staff", { name: unique(role), role });
  const page = await newStranger(t, `/console/#${route}`, options);
  await signIn(page, member.key);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return { page, member };
}

export const goTo = (page, route) => page.evaluate((hash) => (location.hash = hash), route);

export async function search(page, text) {
  await page.getByRole("search").getByRole("textbox").fill(text);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: `Results for ${text.trim()}` }).waitFor();
}

/** The names of the buttons in the view. */
export const buttonsOf = (page) => page.locator("main button:visible").allTextContents();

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

/** Checks the page, and with SCREENSHOT_FOLDER set takes its picture, wide and on a phone. */
export async function inspect(page, name) {
  await assertAccessible(page);
  const folder = process.env.SCREENSHOT_FOLDER;
  if (!folder) return;
  const size = page.viewportSize();
  for (const [device, width] of Object.entries({ phone: 360, wide: 1280 })) {
    await page.setViewportSize({ width, height: 800 });
    await page.screenshot({ path: join(folder, `${name}.${device}.png`), fullPage: true });
    await assertAccessible(page);
  }
  await page.setViewportSize(size);
}

export const PHONE_AT_NIGHT = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
