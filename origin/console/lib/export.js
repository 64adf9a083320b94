// Fetching a file that the origin writes as it goes.
import { chunks } from "./api.js";
import { number } from "./format.js";

/** @import { Query } from "./api.js" */

const END_LINE = /EXPORT COMPLETE (\d+)\r\n$/;
const LONGEST_END_LINE_BYTES = 64;
const LONGEST_NAME_BYTES = 200;

/**
 * Throws unless the whole export came. A proxy may hide that the origin broke off, so this goes by
 * the origin's end line, which it then takes off.
 * @param {string[]} path What follows `/admin/`.
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(text: string) => void} progress
 */
export async function fetchExport(path, query, signal, progress) {
  const options = { query: { ...query, end_line: true }, signal };
  // The browser can move a Blob to disk, which it cannot do with bytes in memory.
  const parts = [];
  let size = 0;
  for await (const chunk of chunks(path, options)) {
    parts.push(new Blob([chunk]));
    size += chunk.length;
    progress(`Read ${number(Math.ceil(size / 1000))} kB…`);
  }
  const received = new Blob(parts);
  const tail = await received.slice(-LONGEST_END_LINE_BYTES).text();
  const endLine = END_LINE.exec(tail);
  if (!endLine) throw new Error("the export broke off");
  return { file: received.slice(0, -endLine[0].length), orderCount: Number(endLine[1]) };
}

/**
 * A name that every file system takes.
 * @param {(string | null | undefined)[]} parts Any text. Empty ones are left out.
 * @param {string} extension
 */
export function fileName(parts, extension) {
  const plain = parts
    .filter(Boolean)
    .join("-")
    .replace(/[^\p{L}\p{M}\p{N}_@.]+/gu, "-");
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(LONGEST_NAME_BYTES));
  return `${plain.slice(0, read).replace(/[-.]+$/, "")}.${extension}`;
}
