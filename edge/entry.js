// The Worker's entry point. The build bundles it with wasm-bindgen's glue into build/index.js.
import { WorkerEntrypoint } from "cloudflare:workers";
import * as wasm from "edge-wasm";

/** The `worker` crate's panic hook sets `criticalError` here. */
const health = wasm.__worker_init_state();

// A trap, unlike a panic, runs no hook.
addEventListener("error", (event) => {
  if (event.error instanceof WebAssembly.RuntimeError) health.criticalError = true;
});

export default class Edge extends WorkerEntrypoint {
  /**
   * A panic or a trap stops wasm midway, and leaves its memory unfit for use. So the next request
   * gets a new instance, which begins as a new isolate does.
   * @param {Request} request
   * @returns {Promise<Response>}
   */
  fetch(request) {
    if (health.criticalError) {
      wasm.__wbg_reset_state();
      health.criticalError = false;
    }
    return wasm.fetch(request, this.env, this.ctx);
  }
}
