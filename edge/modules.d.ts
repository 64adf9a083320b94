// The types of what entry.js imports.

/** wasm-bindgen's glue for the Rust in src/. */
declare module "edge-wasm" {
  export function serve(
    request: Request,
    env: unknown,
    context: unknown,
    body?: Uint8Array,
  ): Response | Promise<Response>;
  export function __worker_init_state(): { criticalError: boolean };
  export function __wbg_reset_state(): void;
}
