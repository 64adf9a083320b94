// What the wasm asks of JavaScript, each in one call. host.rs declares these.

/** @param {Request} request @param {string} name */
export const requestHeader = (request, name) => request.headers.get(name);

/**
 * Whether the environment still has these values. For a binding, `true` stands for any object.
 * @param {Record<string, unknown>} env
 * @param {[name: string, value: unknown][]} sources
 */
export function hasValues(env, sources) {
  return sources.every(([name, value]) => {
    const current = env[name];
    return current === value || (value === true && typeof current === "object" && current !== null);
  });
}

/**
 * The response gets a copy of `headers`.
 * @param {number} status
 * @param {Headers} headers
 * @param {string} [text]
 */
export const newResponse = (status, headers, text) => new Response(text, { status, headers });

/**
 * Whether a public key made this signature. One that cannot be imported made none.
 * @param {string} algorithmJson WebCrypto's parameters, for both the import and the check.
 * @param {string} keyJson A JSON Web Key.
 * @param {Uint8Array} signature A view of wasm's memory, which may move during a wait.
 * @param {string} text
 */
export async function verifies(algorithmJson, keyJson, signature, text) {
  const ownSignature = signature.slice();
  try {
    const algorithm = JSON.parse(algorithmJson);
    const jwk = JSON.parse(keyJson);
    const key = await crypto.subtle.importKey("jwk", jwk, algorithm, false, ["verify"]);
    return await crypto.subtle.verify(algorithm, key, ownSignature, new TextEncoder().encode(text));
  } catch {
    return false;
  }
}
