// The folder that holds one private copy, and its removal, also after this process is killed.
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "#system/process/environment.ts";
import { isAlive, ownClaim } from "#system/process/lock.ts";
import { entriesOf } from "#system/process/os-sandbox/paths.ts";

/** Waits for the end of a pipe that only this process holds open. An overlay leaves folders that nobody may enter. */
const REMOVER = `read _; rm -rf "$1" || { find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf "$1"; }`;

export interface Store {
  folder: string;
  /** The removal has begun when this returns, and goes on if the process exits. */
  remove(): Promise<void>;
}

/** Also removes, in the background, the copies of processes that ended with their remover, as in a power cut. */
export function newStore(home: string, env: Environment): Store {
  const named = join(env.XDG_CACHE_HOME || join(home, ".cache"), "cst-ptc", "copies");
  mkdirSync(named, { recursive: true, mode: 0o700 });
  const copies = realpathSync.native(named);
  for (const { name } of entriesOf(copies)) if (!isAlive(name)) void storeAt(join(copies, name)).remove();
  return storeAt(mkdtempSync(join(copies, `${ownClaim()}.`)));
}

function storeAt(folder: string): Store {
  if (process.platform === "win32") {
    const remove = (): Promise<void> =>
      rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {
        // A file is still open. The next copy tries again.
      });
    return { folder, remove };
  }
  const remover = Bun.spawn(["/bin/sh", "-c", REMOVER, "cst-ptc-remover", folder], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  remover.unref();
  return {
    folder,
    async remove() {
      remover.ref();
      remover.stdin.end();
      await remover.exited;
    },
  };
}
