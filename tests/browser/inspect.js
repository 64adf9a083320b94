// Checks a page as it stands, in light and in dark. SCREENSHOT_FOLDER names a folder for pictures
// of each state.
import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";

/** @import { Page } from "playwright-core" */

const folder = process.env.SCREENSHOT_FOLDER;

/**
 * Fails on anything that axe-core finds, and on a page that scrolls sideways.
 * @param {Page} page
 * @param {string} state
 */
export async function inspect(page, state) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const found = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
      const faults = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      return document.documentElement.scrollWidth > innerWidth
        ? [...faults, "the page scrolls sideways"]
        : faults;
    });
    assert.deepEqual(found, [], `${state}, in ${colorScheme}:\n${found.join("\n")}`);
  }
  if (folder) await photograph(page, state);
}

/** @param {Page} page @param {string} state */
async function photograph(page, state) {
  const size = page.viewportSize();
  for (const [name, colorScheme, width] of [
    ["phone-dark", "dark", 390],
    ["desktop-dark", "dark", 1200],
    ["desktop", "light", 1200],
    ["phone", "light", 390],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 844 });
    await page.screenshot({ path: join(folder, `${state}.${name}.png`), fullPage: true });
  }
  await page.setViewportSize(size);
}
