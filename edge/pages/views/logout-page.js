// Where a shop sends a customer who logs out there, so that the login here ends too.
import { strings } from "../base/strings.js";
import { accountName, logOut } from "../state/session.js";
import { logOutButton } from "./login.js";
import { showNotice } from "./page.js";

/**
 * A link from any other site only offers the button. Else a rival could log fans out just before
 * the start.
 * @param {import("../state/session.js").Session} session
 */
export async function showLogout({ login, shopLoginUrl }) {
  if (!login) return location.replace("/");
  const isFromShop = [shopLoginUrl, login.logout_url].some(
    (address) => address && document.referrer.startsWith(`${new URL(address).origin}/`),
  );
  if (isFromShop && (await logOut(login))) return;
  const account = `${strings.loggedInAs} ${accountName(login)}`;
  showNotice(strings.logOut, isFromShop ? strings.logOutFailed : account, logOutButton(login, ""));
}
