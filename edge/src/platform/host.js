// What every request asks of JavaScript, each in one call. host.rs declares these.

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
