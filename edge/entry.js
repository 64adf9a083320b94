// The Worker's entry point. The build bundles it with wasm-bindgen's glue into build/index.js.
import * as wasm from "edge-wasm";

/** A body of up to this length is read here. The wasm reads any other, and holds it to the limit. */
const SHORT_BODY_BYTES = 4096;

/** The `worker` crate's panic hook sets `criticalError` here. */
const health = wasm.__worker_init_state();

/** A trap, unlike a panic, runs no hook. @param {unknown} error */
function noteTrap(error) {
  if (error instanceof WebAssembly.RuntimeError) health.criticalError = true;
}
addEventListener("error", (event) => noteTrap(event.error));

/**
 * A panic or a trap stops wasm midway, and leaves its memory unfit for use. So the next request
 * gets a new instance, which begins as a new isolate does.
 * @param {Request} request
 * @param {unknown} env
 * @param {unknown} context
 * @param {Uint8Array} [body]
 */
function serve(request, env, context, body) {
  if (health.criticalError) {
    wasm.__wbg_reset_state();
    health.criticalError = false;
  }
  try {
    return wasm.serve(request, env, context, body);
  } catch (error) {
    noteTrap(error);
    throw error;
  }
}

// A plain object, since workerd would make an instance of a class for every request.
export default {
  /**
   * Waiting costs far more in wasm than here. Given its body, a link is made with no wait at all.
   * @param {Request} request
   * @param {unknown} env
   * @param {unknown} context
   * @returns {Response | Promise<Response>}
   */
  fetch(request, env, context) {
    const length = request.method === "POST" ? Number(request.headers.get("content-length")) : 0;
    if (!(length > 0 && length <= SHORT_BODY_BYTES)) return serve(request, env, context);
    return request.arrayBuffer().then(
      (body) => serve(request, env, context, new Uint8Array(body)),
      // The wasm then fails to read it too, and says so.
      () => serve(request, env, context),
    );
  },
};
