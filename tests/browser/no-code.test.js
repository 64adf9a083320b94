// A shop that has written no code: it has a mail server, Stripe and an OpenID Connect provider, and
// neither a login nor a checkout of its own. The files in no-code/ share one such system, since
// starting it takes longer than most of their tests.
import { suite } from "node:test";
import { consoleTests } from "./no-code/console.js";
import { journeyTests } from "./no-code/journeys.js";
import { loginTests } from "./no-code/login.js";
import { payingTests } from "./no-code/paying.js";
import { reminderTests } from "./no-code/reminders.js";
import { stripeFaultTests } from "./no-code/stripe-faults.js";
import { sideBySide, useOwnStack } from "./stack.js";

await useOwnStack({
  mail: true,
  stripe: true,
  oidc: true,
  shop: false,
  settings: { SHOP_NAME: "Kiln & Co", OIDC_NAME: "Fan Club" },
});

suite("a shop with no code", sideBySide(4), () => {
  journeyTests();
  reminderTests();
  loginTests();
  payingTests();
  consoleTests();
});

// The stand-in's faults strike every order, so these run one at a time.
suite("while Stripe fails", sideBySide(1), stripeFaultTests);
