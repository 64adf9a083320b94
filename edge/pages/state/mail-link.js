// What the address of the login page says: where to go on to, and the code of a mail's link.

/** @typedef {{email: string, code: string}} MailLink */

/** Anyone can write this address, so only a sale's page or an order's is taken from it. */
export function nextPath() {
  const next = new URLSearchParams(location.search).get("next") ?? "";
  return /^\/(sales\/[\w-]+|orders(\/[\w-]+)?)(\?[^\s#]*)?$/.test(next) ? next : "/";
}

/**
 * Moves the link's code out of the address bar, from where it could be shared or synced, and into
 * the tab's history entry, where it still outlives a reload.
 * @returns {MailLink | null}
 */
export function takeMailLink() {
  const query = new URLSearchParams(location.search);
  const email = query.get("email") ?? "";
  const code = query.get("code");
  if (code !== null) {
    // The page shows the address, so it must not be a stranger's sentence.
    const link = code && /^[!-~]{1,64}@[\w.-]{1,189}$/.test(email) ? { email, code } : null;
    history.replaceState({ link }, "", `/login?${new URLSearchParams({ next: nextPath() })}`);
  }
  return history.state?.link ?? null;
}

export const dropMailLink = () => history.replaceState(null, "");
