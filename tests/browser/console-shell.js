// What the console's tests do at a shell.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { setting } from "./stack.js";

const run = promisify(execFile);
const binary = resolve(
  import.meta.dirname,
  "../..",
  process.env.CARGO_TARGET_DIR ?? "target",
  "debug/doorbuster",
);

/** What the command line prints. It throws if the command fails. */
export const doorbuster = async (...words) => (await run(binary, words)).stdout;

/** Reaches into the ledger, for states that would take too long to come about. */
export async function sql(statement) {
  const { hostname, port, username, password, pathname } = new URL(
    setting("DOORBUSTER_DATABASE_URL"),
  );
  const options = [
    "--no-defaults",
    "--protocol=TCP",
    "--get-server-public-key",
    "-N",
    "-h",
    hostname,
    "-P",
    port,
    "-u",
    username,
    pathname.slice(1),
  ];
  return (
    await run("mysql", [...options, "-e", statement], {
      env: { ...process.env, MYSQL_PWD: decodeURIComponent(password) },
    })
  ).stdout.trim();
}
