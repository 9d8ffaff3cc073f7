// An executable that npm or a build put in place is theirs to replace.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export function isFromNpm(executable: string): boolean {
  return executable.split(/[/\\]/).includes("node_modules");
}

/** The checkout in whose `dist` it lies. */
export function checkoutOf(executable: string): string | undefined {
  const root = dirname(dirname(executable));
  const built = basename(dirname(executable)) === "dist" && existsSync(join(root, "scripts", "launch.mjs"));
  return built && !isFromNpm(executable) ? root : undefined;
}
