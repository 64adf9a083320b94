// The edge's link route in plain JavaScript: the same checks, and links that the origin accepts.

/**
 * @typedef {object} Env
 * @property {string} DOORBUSTER_BUYER_SECRET
 * @property {string} DOORBUSTER_LINK_SECRET
 * @property {string} DOORBUSTER_EDGE_SECRET
 * @property {string} DOORBUSTER_ORIGIN_URL
 */
/** @typedef {{sku: string, quantity: number}} Line */
/** @typedef {{sku: string, available: number | null, limit_per_buyer: number | null}} Item */
/** @typedef {{starts_at: string, ends_at: string, limit_per_buyer: number, items: Item[]}} Sale */
/** @typedef {{paused: boolean, crowd: number[], sale: Sale}} Snapshot */
/** @typedef {{since: number, current: number, previous: number}} Counts */

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.fromBase64(text, { alphabet: "base64url" });

/** Two sliding windows for each key, in two generations, as in the edge. */
class Throttle {
  /** @type {Map<string, Counts>} */ young = new Map();
  /** @type {Map<string, Counts>} */ old = new Map();

  /** @param {string} key @param {number} limit @param {number} now */
  allows(key, limit, now) {
    let counts = this.young.get(key) ?? this.old.get(key);
    if (!counts || now - counts.since >= 20_000) counts = { since: now, current: 0, previous: 0 };
    if (now - counts.since >= 10_000)
      counts = { since: counts.since + 10_000, current: 0, previous: counts.current };
    const used = counts.current + counts.previous * (1 - (now - counts.since) / 10_000);
    counts.current++;
    if (this.young.size >= 50_000) {
      this.old = this.young;
      this.young = new Map();
    }
    this.young.set(key, counts);
    return used < limit;
  }
}

const addresses = new Throttle();
const buyers = new Throttle();
const arrivals = { slot: 0, current: 0, previous: 0 };
/** @type {Map<string, {snapshot: Snapshot, starts: number, ends: number, refreshAt: number}>} */
const sales = new Map();
/** @type {{buyer: CryptoKey, link: CryptoKey, id: Uint8Array} | undefined} */
let keys;

/** @param {Env} env */
async function importKeys(env) {
  /** @param {string} secret */
  const key = (secret) =>
    crypto.subtle.importKey(
      "raw",
      encoder.encode(secret),
      { name: "HMAC", hash: "SHA-256" },
      false,
      ["sign", "verify"],
    );
  const link = await key(env.DOORBUSTER_LINK_SECRET);
  const id = new Uint8Array(
    await crypto.subtle.sign("HMAC", link, encoder.encode("doorbuster key id")),
    0,
    4,
  );
  return { buyer: await key(env.DOORBUSTER_BUYER_SECRET), link, id };
}

/** @param {number} status @param {object} body */
const reply = (status, body) =>
  new Response(JSON.stringify(body), {
    status,
    headers: {
      "content-type": "application/json",
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    },
  });

/**
 * @param {string} token
 * @param {CryptoKey} key
 * @param {number} now
 * @returns {Promise<string | undefined>}
 */
async function buyerOf(token, key, now) {
  const [header = "", claims = "", tag = ""] = token.split(".");
  if (token.length > 4_000 || JSON.parse(decoder.decode(fromBase64(header))).alg !== "HS256")
    return undefined;
  if (
    !(await crypto.subtle.verify(
      "HMAC",
      key,
      fromBase64(tag),
      encoder.encode(`${header}.${claims}`),
    ))
  )
    return undefined;
  const { sub, aud, exp } = JSON.parse(decoder.decode(fromBase64(claims)));
  return aud === "doorbuster" && exp * 1000 > now && typeof sub === "string" && sub.length <= 128
    ? sub
    : undefined;
}

/** @param {string} id @param {Env} env @param {number} now */
async function saleOf(id, env, now) {
  const known = sales.get(id);
  if (known && now < known.refreshAt) return known;
  if (known) known.refreshAt = now + 1_000;
  const answer = await fetch(`${env.DOORBUSTER_ORIGIN_URL}/snapshot/sales/${id}`, {
    headers: { authorization: `Bearer ${env.DOORBUSTER_EDGE_SECRET}` },
  });
  /** @type {Snapshot} */
  const snapshot = await answer.json();
  const sale = {
    snapshot,
    starts: Date.parse(snapshot.sale.starts_at),
    ends: Date.parse(snapshot.sale.ends_at),
    refreshAt: now + 1_000,
  };
  sales.set(id, sale);
  return sale;
}

/** @param {Line[]} lines */
const areWellFormed = (lines) =>
  Array.isArray(lines) &&
  lines.length >= 1 &&
  lines.length <= 50 &&
  new Set(lines.map((line) => line.sku)).size === lines.length &&
  lines.every(
    (line) =>
      Object.keys(line).length === 2 &&
      typeof line.sku === "string" &&
      Number.isInteger(line.quantity) &&
      line.quantity >= 1 &&
      line.quantity <= 1000,
  );

/**
 * The chance of admission, or 0 if the lines cannot be had.
 * @param {Snapshot} snapshot
 * @param {Line[]} lines
 * @param {number} now
 */
function chanceOf({ sale, crowd }, lines, now) {
  const slot = Math.floor(now / 1000);
  if (slot !== arrivals.slot)
    Object.assign(arrivals, {
      previous: slot === arrivals.slot + 1 ? arrivals.current : 0,
      current: 0,
      slot,
    });
  arrivals.current++;
  const seen = Math.max(arrivals.current, arrivals.previous);
  if (lines.reduce((sum, line) => sum + line.quantity, 0) > sale.limit_per_buyer) return 0;
  return Math.min(
    1,
    ...lines.map(({ sku, quantity }) => {
      const at = sale.items.findIndex((item) => item.sku === sku);
      const item = sale.items[at];
      if (
        !item ||
        quantity > (item.available ?? Infinity) ||
        quantity > (item.limit_per_buyer ?? Infinity)
      )
        return 0;
      return (
        Math.min(20_000, (item.available ?? Infinity) * 2 + 20) / Math.max(seen, crowd[at] ?? 0)
      );
    }),
  );
}

/**
 * @param {string} sale
 * @param {string} buyer
 * @param {Line[]} lines
 * @param {NonNullable<typeof keys>} key
 * @param {number} now
 */
async function sign(sale, buyer, lines, key, now) {
  const bytes = new Uint8Array(512 + lines.length * 131);
  const view = new DataView(bytes.buffer);
  let at = encoder.encodeInto("doorbuster link\0", bytes).written;
  /** @param {string} text */
  const putText = (text) => {
    const { written } = encoder.encodeInto(text, bytes.subarray(at + 1));
    bytes[at] = written;
    at += 1 + written;
  };
  putText(buyer);
  const start = at;
  bytes[at] = 1;
  bytes.set(key.id, at + 1);
  view.setBigUint64(at + 5, BigInt(now) << 16n);
  crypto.getRandomValues(bytes.subarray(at + 11, at + 21));
  view.setUint8(at + 11, (view.getUint8(at + 11) & 0x0f) | 0x70);
  view.setUint8(at + 13, (view.getUint8(at + 13) & 0x3f) | 0x80);
  const id = bytes.subarray(at + 5, at + 21).toHex();
  view.setBigUint64(at + 21, BigInt(now + 60_000));
  at += 29;
  putText(sale);
  bytes[at++] = lines.length;
  for (const { sku, quantity } of lines) {
    putText(sku);
    view.setUint16(at, quantity);
    at += 2;
  }
  bytes.set(new Uint8Array(await crypto.subtle.sign("HMAC", key.link, bytes.subarray(0, at))), at);
  const link = bytes.subarray(start, at + 32);
  return {
    url: `/buy/${link.toBase64({ alphabet: "base64url", omitPadding: true })}`,
    order_id:
      `${id.slice(0, 8)}-${id.slice(8, 12)}-${id.slice(12, 16)}-` +
      `${id.slice(16, 20)}-${id.slice(20)}`,
    expires_at: new Date(now + 60_000).toISOString(),
  };
}

export default {
  /** @param {Request} request @param {Env} env */
  async fetch(request, env) {
    const [, site, id] =
      /^(https?:\/\/[^/]+)\/api\/sales\/([a-z0-9-]{1,64})\/links$/.exec(request.url) ?? [];
    const { headers } = request;
    if (!id || request.method !== "POST") return reply(404, { code: "not_found" });
    if ((headers.get("origin") ?? site) !== site) return reply(403, { code: "forbidden" });
    if (Number(headers.get("content-length")) > 65_536) return reply(413, { code: "too_large" });
    const { lines, ...rest } = await request.json();
    const key = (keys ??= await importKeys(env));
    const now = Date.now();
    const buyer = await buyerOf(headers.get("authorization")?.slice(7) ?? "", key.buyer, now);
    if (!buyer) return reply(401, { code: "unauthorized" });
    if (
      !buyers.allows(buyer, 20, now) ||
      !addresses.allows(headers.get("cf-connecting-ip") ?? "", 600, now)
    )
      return reply(429, { code: "rate_limited" });
    if (Object.keys(rest).length > 0 || !areWellFormed(lines))
      return reply(400, { code: "invalid_request" });

    const { snapshot, starts, ends } = await saleOf(id, env, now);
    if (now < starts || now >= ends || snapshot.paused) return reply(409, { code: "not_started" });
    const chance = chanceOf(snapshot, lines, now);
    if (chance === 0) return reply(409, { code: "sold_out" });
    if (chance < 1) {
      const roll = await crypto.subtle.sign(
        "HMAC",
        key.link,
        encoder.encode(`roll ${arrivals.slot} ${id} ${buyer}`),
      );
      if (new DataView(roll).getUint32(0) / 2 ** 32 >= chance) return reply(503, { code: "busy" });
    }
    return reply(201, await sign(id, buyer, lines, key, now));
  },
};
