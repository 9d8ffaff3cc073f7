// One writer for a session.
import { retryDelayMs, tryLock } from "#system/process/lock.ts";
import { makeFolder, SESSIONS } from "./folder.ts";
import { LogError } from "./log.ts";

class SessionInUse extends LogError {}

const TRIES = 8;

/** Gives the function that unlocks. `inode` is the log's: a copy of the workspace is not held by the original's process. */
export function lockSession(workspace: string, id: string, inode: number): () => void {
  const folder = makeFolder(workspace, `${SESSIONS}/.locks`);
  for (let tries = 1; ; tries++) {
    const lock = tryLock(folder, `${id}.${inode}.`);
    if (typeof lock === "function") return lock;
    if (tries === TRIES) {
      throw new SessionInUse(
        `The session ${id} is in use by process ${lock}. End that one first, or work on a copy: cst-ptc sessions fork ${id}`,
      );
    }
    Bun.sleepSync(retryDelayMs());
  }
}
