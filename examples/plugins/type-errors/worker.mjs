import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const workspace = process.env.CST_WORKSPACE;
const MOST_ERRORS = 20;

function check({ changed }) {
  if (!changed.some((path) => /\.[cm]?tsx?$/.test(path)) || !existsSync(join(workspace, "tsconfig.json"))) return {};
  // The user's own tsc, since the model can rewrite one in node_modules. It must end within the call's 15 s.
  const tsc = spawnSync("tsc", ["--noEmit", "--pretty", "false"], {
    cwd: workspace,
    encoding: "utf8",
    timeout: 12_000,
  });
  if (tsc.error) throw tsc.error;
  if (tsc.status === 0) return {};
  const errors = tsc.stdout.split("\n").filter((line) => /error TS\d+/.test(line));
  if (errors.length === 0) throw new Error(`tsc failed: ${tsc.stderr}`);
  const more = errors.length > MOST_ERRORS ? `\n(and ${errors.length - MOST_ERRORS} more)` : "";
  return { note: `Type errors:\n${errors.slice(0, MOST_ERRORS).join("\n")}${more}` };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, result: check(params) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: error.message }));
  }
}
