// The types of what entry.js imports.

declare module "cloudflare:workers" {
  export class WorkerEntrypoint {
    protected env: unknown;
    protected ctx: unknown;
  }
}

/** wasm-bindgen's glue for the Rust in src/. */
declare module "edge-wasm" {
  export function fetch(request: Request, env: unknown, context: unknown): Promise<Response>;
  export function __worker_init_state(): { criticalError: boolean };
  export function __wbg_reset_state(): void;
}
