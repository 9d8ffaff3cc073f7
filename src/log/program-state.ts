// The programs' `state` in the log. A large one is logged whole now and then, and in between as what changed.
import { applyDelta, createDelta } from "fossil-delta";
import type { SessionLog } from "./log.ts";

const SMALL = 4096;
/** Bounds the work of rebuilding the state when a session goes on. */
const MOST_DELTAS = 256;

export class ProgramState {
  /** Undefined until a program has set something. */
  json: string | undefined;
  readonly #log: SessionLog;
  #deltas = 0;

  constructor(log: SessionLog) {
    this.#log = log;
    try {
      for (const entry of log.state) {
        this.json = entry.type === "state" ? entry.json : this.#after(entry.delta);
        this.#deltas = log.state.length - 1;
      }
    } catch {
      // A damaged log: the last state that can be rebuilt stands, and the next one is logged whole.
      this.#deltas = MOST_DELTAS;
    }
  }

  set(given: string): void {
    const json = this.#log.conceal(given);
    const delta = this.#deltaTo(json);
    this.#log.append(delta ? { type: "state_delta", delta } : { type: "state", json });
    this.#deltas = delta ? this.#deltas + 1 : 0;
    this.json = json;
  }

  /** A log of version 1 gets none, since the releases that accept that version would pass over them. */
  #deltaTo(json: string): string | undefined {
    if (!this.json || json.length < SMALL || this.#deltas >= MOST_DELTAS || this.#log.version < 2) return undefined;
    const delta = createDelta(bytesOf(this.json), bytesOf(json)).toBase64();
    return delta.length < json.length ? delta : undefined;
  }

  #after(delta: string): string {
    return new TextDecoder().decode(applyDelta(bytesOf(this.json ?? ""), Uint8Array.fromBase64(delta)));
  }
}

function bytesOf(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
