// Runs the edge's bundle with what Cloudflare has and workerd alone lacks: a cache, rate-limit
// bindings, and deploys that change the settings and keep the isolate.
import edge from "./index.js";

/**
 * Settings that replace the real ones. A binding is given as its limit or as "hangs", `cache` as
 * "hangs", and `clock` as "traps once".
 */
const changes = {};
const seen = { cacheHits: 0, cacheNames: [], fetchCacheModes: [] };
const copies = new Map();
const counts = new Map();

/** Outlasts any test. A promise that could never settle would make workerd end the request. */
const hang = () => new Promise((resolve) => setTimeout(resolve, 600_000));

/** @param {string} name */
const cache = (name) => ({
  async match(key) {
    if (changes.cache === "hangs") await hang();
    const copy = copies.get(`${name} ${key}`);
    if (!copy) return undefined;
    seen.cacheHits++;
    return new Response(copy.text, { headers: copy.headers });
  },
  async put(key, response) {
    if (!seen.cacheNames.includes(name)) seen.cacheNames.push(name);
    copies.set(`${name} ${key}`, { headers: [...response.headers], text: await response.text() });
  },
});
Object.defineProperty(globalThis, "caches", {
  value: { default: cache("default"), open: async (name) => cache(name) },
});

const realFetch = fetch;
globalThis.fetch = (url, init) => {
  seen.fetchCacheModes.push(init?.cache ?? null);
  return realFetch(url, init);
};

// Stops wasm midway, as a panic does.
const realNow = Date.now;
Date.now = () => {
  if (changes.clock !== "traps once") return realNow();
  delete changes.clock;
  throw new WebAssembly.RuntimeError("the test's own trap");
};

/** Its period never ends. The bundle knows the binding by its class's name. */
class Ratelimit {
  constructor(name) {
    this.name = name;
  }

  async limit({ key }) {
    if (changes[this.name] === "hangs") await hang();
    const count = (counts.get(`${this.name} ${key}`) ?? 0) + 1;
    counts.set(`${this.name} ${key}`, count);
    return { success: count <= changes[this.name] };
  }
}

export default {
  async fetch(request, env, context) {
    const { pathname } = new URL(request.url);
    if (pathname === "/platform/seen") return Response.json(seen);
    if (pathname === "/platform/deploy") {
      Object.assign(changes, await request.json());
      return new Response(null, { status: 204 });
    }
    const deployed = { ...env, ...changes };
    for (const name of ["ADDRESS_LIMITER", "BUYER_LIMITER", "LOGIN_LIMITER"])
      deployed[name] = name in changes ? new Ratelimit(name) : undefined;
    return edge.fetch(request, deployed, context);
  },
};
