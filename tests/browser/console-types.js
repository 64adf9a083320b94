// Makes the console's types from the OpenAPI document. `npm run types` runs this file, with the
// document on standard input, and console-types.test.js fails when the result is out of date.
import { writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

export const TYPES_FILE = new URL("../../origin/console/lib/types.d.ts", import.meta.url);

const BANNER = "// What the API answers. `npm run types` generates this from the OpenAPI document.";

/** @param {string} openapi The document, as JSON. */
export function typesOf(openapi) {
  // Without the descriptions, rewording a comment in Rust leaves the types up to date.
  const { components } = JSON.parse(openapi, (key, value) =>
    key === "description" && typeof value === "string" ? undefined : value,
  );
  const names = Object.keys(components.schemas).sort();
  const anyOf = names.map((name) => ({ $ref: `#/components/schemas/${name}` }));
  return compile({ anyOf, components }, "AnySchema", {
    additionalProperties: false,
    bannerComment: BANNER,
    ignoreMinAndMaxItems: true,
    style: { printWidth: 100 },
  });
}

if (process.argv[1] === import.meta.filename) {
  await writeFile(TYPES_FILE, await typesOf(await text(process.stdin)));
}
