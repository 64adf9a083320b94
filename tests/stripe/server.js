// Runs the Stripe stand-in with the origin's own settings. `./dev up` and the harness start this.
import { startStandIn } from "./stand-in.js";

/** @param {string} name */
function setting(name) {
  const value = process.env[`DOORBUSTER_${name}`];
  if (!value) throw new Error(`DOORBUSTER_${name} is not set`);
  return value;
}

const { url } = await startStandIn({
  port: Number(setting("STRIPE_PORT")),
  key: setting("STRIPE_KEY"),
  webhookSecret: setting("STRIPE_WEBHOOK_SECRET"),
  webhookUrl: `${setting("EDGE_URL")}/hooks/stripe`,
});
console.log(`The Stripe stand-in is at ${url}. It moves no real money.`);
