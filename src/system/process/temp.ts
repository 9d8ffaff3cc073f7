import { homedir } from "node:os";
import { resolve } from "node:path";
import { findTemp } from "#guards/config/folders.ts";
import type { Environment } from "./environment.ts";

/** For code that is given no session's folders. */
export function ownTemp(env: Environment = process.env): string {
  return findTemp(env, env.HOME || homedir());
}

/** Names `temp` in TMPDIR, unless programs would find it as it is. */
export function withTemp<Variables extends Environment>(env: Variables, temp: string): Variables {
  return resolve(env.TMPDIR || "/tmp") === temp ? env : { ...env, TMPDIR: temp };
}
