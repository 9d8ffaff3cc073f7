import { holdTree } from "./windows/tree.ts";

const WATCH_MS = 1000;

/** Signals the process group that a detached child leads. False when the group has ended. */
export function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** Windows has no signals: any of them ends the group at once. */
export type SignalGroup = (signal: NodeJS.Signals) => void;

/** The groups that a session has started. One outlives its leader when a command leaves a job in the background. */
export class Groups {
  readonly #living = new Set<SignalGroup>();

  add(pid: number, exited: Promise<unknown>): SignalGroup {
    if (process.platform === "win32") {
      const end = holdTree(pid, exited);
      this.#living.add(end);
      return end;
    }
    const send: SignalGroup = (signal) => void signalGroup(pid, signal);
    // Forgotten as soon as it ends, since the system may then give its number to another process.
    const watch = (): void => {
      if (signalGroup(pid, 0)) setTimeout(watch, WATCH_MS).unref();
      else this.#living.delete(send);
    };
    this.#living.add(send);
    exited.then(watch);
    return send;
  }

  kill(): void {
    for (const send of this.#living) send("SIGKILL");
  }
}
