// Runs a real OpenID Connect provider, `oidc-provider`, on loopback, with the edge as its client.
// Anybody can sign in with any name and any password.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import Provider from "oidc-provider";

/** @param {string} name */
function setting(name) {
  const value = process.env[`DOORBUSTER_${name}`];
  if (!value) throw new Error(`DOORBUSTER_${name} is not set`);
  return value;
}

const port = Number(setting("OIDC_PORT"));
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** `alice` is Alice, of alice@example.com. @param {string} login */
const claimsOf = (login) => ({
  sub: login,
  name: login.charAt(0).toUpperCase() + login.slice(1),
  email: login.includes("@") ? login : `${login}@example.com`,
  email_verified: !login.startsWith("unverified"),
});

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    {
      client_id: setting("OIDC_CLIENT_ID"),
      client_secret: setting("OIDC_CLIENT_SECRET"),
      redirect_uris: [`${setting("EDGE_URL")}/login/oidc/callback`],
    },
  ],
  pkce: { required: () => true },
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"] },
  // By the standard, the code flow gives these claims only at the userinfo endpoint. Many providers
  // put them in the ID token too, and this one does unless it is told to be strict.
  conformIdTokenClaims: process.env.DOORBUSTER_OIDC_CLAIMS === "userinfo",
  findAccount: (_, login) => ({ accountId: login, claims: () => claimsOf(login) }),
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomBytes(32).toString("hex")] },
});

// Its built-in pages import a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string" && context.response.is("html")) {
    context.body = context.body.replaceAll(/@import url\([^)]*\);?/g, "");
  }
});

provider.listen(port, "127.0.0.1");
