// An OpenID Connect provider that does what a real one never does. It has no pages: a test makes up
// the code, and the code says what to answer.
import { constants, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const issuer = `http://127.0.0.1:${process.argv[2]}`;
const rsa = () => generateKeyPairSync("rsa", { modulusLength: 2048 });
const keys = {
  rsa: rsa(),
  later: rsa(),
  "P-256": generateKeyPairSync("ec", { namedCurve: "P-256" }),
  "P-384": generateKeyPairSync("ec", { namedCurve: "P-384" }),
  "P-521": generateKeyPairSync("ec", { namedCurve: "P-521" }),
  Ed25519: generateKeyPairSync("ed25519"),
};

/** `PUT /script` changes these, and answers with them. */
const script = {
  published: Object.keys(keys).filter((name) => name !== "later"),
  /** Put over the discovery document. */
  discovery: {},
  /** A status by path, in place of the answer. With 0, none comes. */
  failing: {},
  heard: [],
};

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

function signature(alg, signed, { privateKey, publicKey }) {
  if (alg === "none") return Buffer.alloc(0);
  if (alg === "EdDSA") return sign(null, signed, privateKey);
  const bits = Number(alg.slice(2));
  if (alg.startsWith("HS")) {
    const secret = publicKey.export({ format: "pem", type: "spki" });
    return createHmac(`sha${bits}`, secret).update(signed).digest();
  }
  const pss = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: bits / 8 };
  const options = alg.startsWith("PS") ? pss : { dsaEncoding: "ieee-p1363" };
  return sign(`sha${bits}`, signed, { key: privateKey, ...options });
}

function tokens({ alg = "RS256", key = "rsa", kid = key, claims, userinfo }) {
  const signed = `${encode({ alg, kid })}.${encode(claims)}`;
  const tag = signature(alg, Buffer.from(signed), keys[key]).toString("base64url");
  return { id_token: `${signed}.${tag}`, access_token: encode(userinfo ?? { sub: claims.sub }) };
}

const routes = {
  "/script": (body) => Object.assign(script, JSON.parse(body || "{}")),
  "/.well-known/openid-configuration": () => ({
    issuer,
    authorization_endpoint: `${issuer}/authorize?tenant=1`,
    token_endpoint: `${issuer}/token`,
    userinfo_endpoint: `${issuer}/userinfo`,
    jwks_uri: `${issuer}/keys`,
    ...script.discovery,
  }),
  "/keys": () => ({
    keys: script.published.map((kid) => ({
      kid,
      ...keys[kid].publicKey.export({ format: "jwk" }),
    })),
  }),
  "/token": (body) => tokens(JSON.parse(new URLSearchParams(body).get("code"))),
  "/userinfo": (_, authorization) => JSON.parse(Buffer.from(authorization.slice(7), "base64url")),
};

createServer(async (request, response) => {
  const { url: path, headers } = request;
  const body = await text(request);
  if (path !== "/script") script.heard.push({ path, body, authorization: headers.authorization });
  const status = script.failing[path] ?? (path in routes ? 200 : 404);
  if (status === 0) return;
  const answer = status === 200 ? routes[path](body, headers.authorization) : {};
  response.writeHead(status).end(JSON.stringify(answer));
}).listen(Number(process.argv[2]), "127.0.0.1");
