// Bundles the sandbox's code that is loaded from text: the prelude, inside QuickJS, and the runner's watchdog thread.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { emit, ROOT } from "./emit.ts";

async function bundle(file: string, target: "browser" | "node"): Promise<string> {
  const { outputs } = await Bun.build({ entrypoints: [join(ROOT, "src", "runner", file)], target, minify: true });
  return (await outputs[0]?.text()) ?? "";
}

/** A guest module, as an expression that gives its default export. */
async function guestExpression(name: string): Promise<string> {
  const code = await bundle(`guest/${name}.ts`, "browser");
  const parts = /^(.*)export\s*\{\s*([\w$]+) as default\s*\};?\s*$/s.exec(code);
  if (!parts) throw new Error(`guest/${name}.ts must have a default export and no other.`);
  return `(()=>{"use strict";${parts[1]};return ${parts[2]}})()`;
}

const globals = readdirSync(join(ROOT, "src", "runner", "guest", "globals")).sort();
const parts: Record<string, string> = {};
for (const name of [
  "explain",
  "format",
  "inspect",
  "scripts",
  "to-json",
  ...globals.map((file) => `globals/${basename(file, ".ts")}`),
]) {
  parts[basename(name)] = await guestExpression(name);
}

emit(
  "src/runner/generated/guest.ts",
  `export const PRELUDE: string = ${JSON.stringify(await guestExpression("prelude"))};
export const GUEST_PARTS: Record<string, string> = ${JSON.stringify(parts, null, 2)};
export const WATCHDOG: string = ${JSON.stringify(await bundle("watchdog.ts", "node"))};`,
);
