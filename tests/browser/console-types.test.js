// The console's generated types.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { TYPES_FILE, typesOf } from "./console-types.js";
import { admin, setting } from "./stack.js";

test("the types are those of the origin's OpenAPI document", async () => {
  const document = await admin("GET", "/openapi.json");
  const expected = await typesOf(JSON.stringify(document));
  assert.equal(await readFile(TYPES_FILE, "utf8"), expected, "Run `npm run types`.");
});

test("the types are not served to browsers", async () => {
  const headers = { authorization: `Bearer ${setting("DOORBUSTER_ADMIN_KEY")}` };
  for (const name of ["types.d.ts", "types.js"]) {
    const url = new URL(`/console/lib/${name}`, setting("DOORBUSTER_ADMIN_URL"));
    assert.equal((await fetch(url, { headers })).status, 404, name);
  }
});
