import type { Program } from "../program.ts";
import type explain from "./explain.ts";
import type format from "./format.ts";
import type inspect from "./inspect.ts";
import type { Seed } from "./random.ts";
import type toJson from "./to-json.ts";

/** The parts in `globals/`. Each is installed before a program that names one of its globals. */
export type GlobalsPart = "atomic" | "base64" | "clone" | "console" | "data" | "recovered" | "text" | "timers" | "url";

/** Parts of the prelude that cost nothing until a program needs them. */
export interface Parts extends Record<GlobalsPart, (runtime: Runtime) => void> {
  explain: typeof explain;
  format: typeof format;
  inspect: typeof inspect;
  scripts(runtime: Runtime, hooks: Hooks, answer: unknown): unknown;
  "to-json": typeof toJson;
}

/** What the engine gives the prelude. A program never sees it. */
export interface Port {
  /** Sends a `Report` at once, so that it outlasts a kill. */
  send(json: string): void;
  load<Name extends keyof Parts>(name: Name): Parts[Name];
  /** Milliseconds, on a clock that never goes back. */
  now(): number;
}

/** What the prelude gives a part that installs globals. The part fills in the optional members that it serves. */
export interface Runtime extends Port {
  settings: Settings;
  issue(tool: string, args: unknown): Promise<unknown>;
  anyCallOpen(): boolean;
  show(value: unknown): string;
  print(...values: unknown[]): void;
  /** Ends the program as if it had thrown. */
  fail(reason: unknown): void;
  timers?: Timers;
  /** Called when no job is left. Says whether it gave the program more to do. */
  onIdle?(): boolean;
  /** Reports a changed `state`, or gives the reason why it cannot be kept. */
  saveState?(): string | undefined;
}

export interface Timers {
  /** Runs one timer that is due, and says whether there was one. */
  fire(returned: boolean): boolean;
  /** The `alarm` line for the next timer worth waiting for, or "". */
  alarm(): string;
  /** How long each timeout that was set after the time `since` has left. */
  waits(since: number): number[];
  /** Tells of the timers that will never run. */
  end(): void;
}

/** What compiled programs call. */
export interface Hooks {
  watch<T>(promise: T): T;
  thrown<T>(value: T): T;
  require(name: unknown): never;
  import(name: unknown): Promise<never>;
}

/** What the prelude gives the engine. Only JSON text crosses. */
export interface Guest {
  start(settings: string, program: (hooks: Hooks) => Promise<unknown>): void;
  answer(answers: string): void;
  /**
   * Once no job is left: the new calls, a line each; "again" if there may be more jobs; or "ended" if the program has
   * ended and said so.
   */
  collect(): string;
}

export interface Settings {
  tools: readonly string[];
  globals: GlobalsPart[];
  data?: Pick<Program, "inputs" | "state">;
  recovered?: string;
  seed: Seed;
  maxCalls: number;
  maxBytes: number;
}
