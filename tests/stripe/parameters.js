// Reads a request's form, and refuses what the SDK's types do not allow.
import qs from "qs";
import { InvalidParameter, missingParameter } from "./errors.js";

/** @import { Shape } from "./shapes.js" */

// qs's defaults would quietly reshape a form that is deep or long.
const FORM_OPTIONS = { depth: 20, arrayLimit: 10_000, parameterLimit: 100_000, plainObjects: true };

const METADATA_LIMITS = { keys: 50, keyLength: 40, valueLength: 500 };

/**
 * The parameters, with numbers and booleans as the SDK types them.
 * @param {string} form
 * @param {Shape} shape
 */
export const readParameters = (form, shape) => read(qs.parse(form, FORM_OPTIONS), shape, "");

/** @param {unknown} value @param {Shape} shape @param {string} name @returns {any} */
function read(value, shape, name) {
  if (typeof value === "string") return readText(value, shape, name);
  if (Array.isArray(value)) {
    const { items } = shape;
    if (items) return value.map((item, index) => read(item, items, `${name}[${index}]`));
  } else if (shape.entries) {
    return readMetadata(Object(value), shape.entries, name);
  } else if (shape.fields) {
    return readObject(Object(value), shape.fields, shape.required ?? [], name);
  }
  throw wrongType(shape, name);
}

/** @param {string} text @param {Shape} shape @param {string} name */
function readText(text, shape, name) {
  if (text === "") {
    if (shape.empty) return text;
    const message = `You passed an empty string for '${name}', which cannot be unset.`;
    throw new InvalidParameter(name, message, "parameter_invalid_empty");
  }
  if (shape.string || shape.values?.includes(text)) return text;
  if (shape.boolean && ["true", "false"].includes(text)) return text === "true";
  // The types do not tell integers apart, and every number that the stand-in reads is one.
  if (shape.number && /^-?\d{1,15}$/.test(text)) return Number(text);
  throw wrongType(shape, name);
}

/**
 * @param {object} object
 * @param {Record<string, Shape>} fields
 * @param {string[]} required
 * @param {string} name
 */
function readObject(object, fields, required, name) {
  /** @param {string} field */
  const nameOf = (field) => (name ? `${name}[${field}]` : field);
  const entries = Object.entries(object).map(([field, value]) => {
    if (!Object.hasOwn(fields, field)) {
      const message = `Received unknown parameter: ${nameOf(field)}`;
      throw new InvalidParameter(nameOf(field), message, "parameter_unknown");
    }
    return [field, read(value, fields[field], nameOf(field))];
  });
  const absent = required.find((field) => !Object.hasOwn(object, field));
  if (absent) throw missingParameter(nameOf(absent));
  return Object.fromEntries(entries);
}

/** @param {object} object @param {Shape} shape @param {string} name */
function readMetadata(object, shape, name) {
  const { keys, keyLength, valueLength } = METADATA_LIMITS;
  if (Object.keys(object).length > keys) {
    throw new InvalidParameter(name, `Metadata can have up to ${keys} keys.`);
  }
  const entries = Object.entries(object).map(([key, value]) => {
    if (key.length > keyLength || String(read(value, shape, name)).length > valueLength) {
      const message = `Metadata keys can have ${keyLength} characters, and values ${valueLength}.`;
      throw new InvalidParameter(`${name}[${key}]`, message);
    }
    return [key, read(value, shape, `${name}[${key}]`)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

/** @param {Shape} shape @param {string} name */
function wrongType(shape, name) {
  if (shape.values) {
    return new InvalidParameter(name, `Invalid ${name}: must be one of ${shape.values.join(", ")}`);
  }
  if (shape.string) return new InvalidParameter(name, "Invalid string");
  if (shape.number) {
    return new InvalidParameter(name, "Invalid integer", "parameter_invalid_integer");
  }
  if (shape.boolean) return new InvalidParameter(name, "Invalid boolean");
  return new InvalidParameter(name, shape.items ? "Invalid array" : "Invalid object");
}
