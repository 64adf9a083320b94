// What each request may hold, read from the official SDK's `…Params` types by the TypeScript
// compiler. The result is cached, by the SDK's version and this file's text.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import Stripe from "stripe";

/** @import { Checker, Type } from "typescript/sync" */

/**
 * The forms that a parameter may take. A union has more than one.
 * @typedef {object} Shape
 * @property {true} [string]
 * @property {true} [number]
 * @property {true} [boolean]
 * @property {true} [empty] The empty string, which unsets it.
 * @property {string[]} [values] An enum's.
 * @property {Shape} [items] An array's.
 * @property {Shape} [entries] A map's values.
 * @property {Record<string, Shape>} [fields] An object's.
 * @property {string[]} [required] Of those fields.
 */

/** @typedef {Record<keyof import("./requests.js").Requests, Shape>} Shapes */

/** @param {string} path */
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @returns {Promise<Shapes>} */
export async function loadShapes() {
  const hash = createHash("sha256")
    .update(Stripe.PACKAGE_VERSION)
    .update(readFileSync(beside("shapes.js")))
    .update(readFileSync(beside("requests.d.ts")))
    .digest("hex");
  const folder = beside("../../node_modules/.cache/stripe-stand-in");
  const file = `${folder}/${hash}.json`;
  if (!existsSync(file)) {
    // Several stand-ins may start at once, and none must read half a file.
    const draft = `${file}.${process.pid}`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, JSON.stringify(await deriveShapes()));
    renameSync(draft, file);
  }
  return JSON.parse(readFileSync(file, "utf8"));
}

async function deriveShapes() {
  const typescript = await import("typescript/sync");
  const api = new typescript.API({ cwd: beside(".") });
  try {
    const snapshot = api.createSnapshot({ openProjects: [beside("tsconfig.json")] });
    const [{ program, checker }] = snapshot.getProjects();
    const source = program.getSourceFile(beside("requests.d.ts"));
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error("TypeScript cannot read requests.d.ts");
    const [requests] = checker.getExportsOfModule(module);
    return shapeOf(checker.getDeclaredTypeOfSymbol(requests), checker, typescript).fields;
  } finally {
    api.close();
  }
}

/**
 * @param {Type} type
 * @param {Checker} checker
 * @param {typeof import("typescript/sync")} typescript
 * @returns {Shape}
 */
function shapeOf(type, checker, typescript) {
  const { SymbolFlags, TypeFlags } = typescript;
  /** @param {Type} part */
  const inner = (part) => shapeOf(part, checker, typescript);
  /** @type {Shape} */
  const shape = {};
  for (const member of type.isUnionType() ? type.getTypes() : [type]) {
    if (member.flags & TypeFlags.Undefined) continue;
    if (member.flags & TypeFlags.Null) shape.empty = true;
    else if (member.flags & TypeFlags.String) shape.string = true;
    else if (member.flags & TypeFlags.NumberLike) shape.number = true;
    else if (member.flags & TypeFlags.BooleanLike) shape.boolean = true;
    else if (member.isStringLiteralType()) {
      if (member.value === "") shape.empty = true;
      else (shape.values ??= []).push(member.value);
    } else if (member.getProperty("toFixed")) {
      // The SDK's Decimal, which is sent as text.
      shape.string = true;
    } else if (member.isIntersectionType()) {
      // `OtherString`, which leaves room for values that Stripe adds later. Left out, so that a
      // misspelt value is refused.
    } else if (member.isTypeReference() && checker.isArrayType(member)) {
      shape.items = inner(checker.getTypeArguments(member)[0]);
    } else if (member.isObjectType()) {
      const values = member.getStringIndexType();
      if (values) {
        shape.entries = inner(values);
        continue;
      }
      shape.fields = {};
      shape.required = [];
      for (const field of member.getProperties()) {
        shape.fields[field.name] = inner(checker.getTypeOfSymbol(field));
        if (!(field.flags & SymbolFlags.Optional)) shape.required.push(field.name);
      }
    } else {
      throw new Error(`The stand-in cannot check a ${checker.typeToString(member)}`);
    }
  }
  return shape;
}
