// A session's timings, one JSON object a line. Only numbers, ids and names: never a prompt, a program or a key.
import { closeSync, constants, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { AgentEvent, Emit } from "#agent/events.ts";
import type { Moment, TimedEmit } from "#agent/reply-calls.ts";
import { messageOf } from "#guards/errors.ts";
import { millisecondsSince } from "#log/entry.ts";
import type { Setup } from "./setup.ts";

const METRICS_VERSION = 1;
/** Without O_NONBLOCK, a pipe with no reader would hold the turn for ever. */
const APPEND = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | constants.O_NONBLOCK;

/** `emit`, with a session's timings written down on the way. */
export function withMetrics({ emit, env, folders }: Pick<Setup, "folders" | "env"> & { emit: Emit }): TimedEmit {
  if (/^(0|off|false|no)$/i.test(env.CST_METRICS ?? "")) return emit;
  const pathOf = (session: string): string =>
    resolve(env.CST_METRICS_PATH || join(folders.workspace, ".agent", "metrics", `${session}.jsonl`));
  const metrics = new Metrics(pathOf, emit);
  const tap: Emit = (event) => {
    metrics.hear(event);
    emit(event);
  };
  return Object.assign(tap, { mark: (moment: Moment) => metrics.mark(moment) });
}

class Metrics {
  readonly #pathOf: (session: string) => string;
  readonly #emit: Emit;
  #session = "";
  #unwritten = "";
  #failed = false;
  #turnBegan: number | undefined;
  #requestBegan = 0;
  #awaitingToken = false;
  /** The running program's. */
  #calls = 0;

  constructor(pathOf: (session: string) => string, emit: Emit) {
    this.#pathOf = pathOf;
    this.#emit = emit;
  }

  hear(event: AgentEvent): void {
    if (event.type === "session") this.#session = event.id;
    else if (event.type === "text" || event.type === "reasoning") this.mark("first_token");
    else if (event.type === "call") this.#calls++;
    else if (event.type === "request") {
      this.#turnBegan ??= performance.now();
      this.#beginRequest(0);
      this.#note("request", { provider: event.provider, model: event.model, purpose: event.purpose });
    } else if (event.type === "retry") {
      this.#beginRequest(event.waitMs);
      this.#note("retry", { attempt: event.attempt, waitMs: event.waitMs });
    } else if (event.type === "usage") {
      const { input, cachedInput, output, cacheUnknown } = event;
      this.#note("usage", { input, cachedInput, output, cacheUnknown });
    } else if (event.type === "program") {
      this.#turnBegan ??= performance.now();
      this.#calls = 0;
    } else if (event.type === "result") {
      this.#note("program", { ok: event.ok, calls: this.#calls, ms: event.ms });
    } else if (event.type === "done") {
      this.#note("turn", { status: event.status, ms: millisecondsSince(this.#turnBegan ?? performance.now()) });
      this.#turnBegan = undefined;
    }
    // Only here, so that the disk is on the way of neither start-up nor the stream.
    if (event.type === "result" || event.type === "done") this.#write();
  }

  mark(moment: Moment): void {
    if (moment === "first_token") {
      if (!this.#awaitingToken) return;
      this.#awaitingToken = false;
    }
    this.#note(moment, { ms: millisecondsSince(this.#requestBegan) });
  }

  #beginRequest(inMs: number): void {
    this.#requestBegan = performance.now() + inMs;
    this.#awaitingToken = true;
  }

  #note(type: string, figures: object): void {
    if (this.#failed) return;
    const line = { version: METRICS_VERSION, session: this.#session, at: Date.now(), type, ...figures };
    this.#unwritten += `${JSON.stringify(line)}\n`;
  }

  #write(): void {
    if (this.#failed) return;
    const path = this.#pathOf(this.#session);
    try {
      append(path, this.#unwritten);
    } catch (error) {
      this.#failed = true;
      const cure = "Set CST_METRICS_PATH to a writable file, or CST_METRICS=0.";
      this.#emit({ type: "notice", text: `No timings are kept for this session (${messageOf(error)}). ${cure}` });
    }
    this.#unwritten = "";
  }
}

function append(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, APPEND, 0o600);
  try {
    writeFileSync(file, text);
  } finally {
    closeSync(file);
  }
}
