/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(`The demo shop cannot start: ${message}`);
  process.exit(2);
}

/** @param {string} name */
function text(name) {
  return process.env[name] || refuse(`${name} is not set. \`./dev up\` writes it to .dev/env.`);
}

/** @param {string} name */
function url(name) {
  const parsed = URL.parse(text(name));
  return parsed && /^https?:$/.test(parsed.protocol)
    ? parsed
    : refuse(`${name} is not an http or https URL.`);
}

export const settings = {
  shopUrl: url("DOORBUSTER_SHOP_URL"),
  edgeUrl: url("DOORBUSTER_EDGE_URL"),
  adminUrl: url("DOORBUSTER_ADMIN_URL"),
  buyerSecret: text("DOORBUSTER_BUYER_SECRET"),
  checkoutSecret: text("DOORBUSTER_CHECKOUT_SECRET"),
  shopKey: text("DOORBUSTER_SHOP_KEY"),
  webhookSecret: text("DOORBUSTER_WEBHOOK_SECRET"),
};

if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(settings.shopUrl.hostname)) {
  refuse(
    "DOORBUSTER_SHOP_URL must be on loopback, " +
      "because this shop's passwords are public and its payments are free.",
  );
}
