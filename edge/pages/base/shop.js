// The shop's name, logo and colour, its Turnstile widget, and its ways to log in.
import { read } from "./pace.js";
import { palette } from "./palette.js";

/**
 * @type {{name?: string, logo_url?: string, color?: string,
 *   turnstile?: {site_key: string, script_url: string},
 *   sign_in?: {email: boolean, turnstile: boolean, provider: string | null}}}
 */
export const shop = {};

export const shopName = () => shop.name ?? "Doorbuster";

/** Whether there is any way to log in besides the shop's own login. */
export const hasLoginPage = () => Boolean(shop.sign_in?.email || shop.sign_in?.provider);

export async function loadShop() {
  const answer = await read("/api/shop");
  if (answer.kind === "ok") Object.assign(shop, answer.body);
  for (const [name, value] of Object.entries(shop.color ? palette(shop.color) : {}))
    document.documentElement.style.setProperty(name, value);
  if (shop.logo_url) document.querySelector("link[rel=icon]")?.setAttribute("href", shop.logo_url);
}
