// An open session's turns and programs. A conversation drives it.

import type { SessionLog } from "#log/log.ts";
import type { Plan } from "#log/plan.ts";
import type { Model } from "#model/providers/provider.ts";
import type { BackgroundJobs } from "#system/process/background-jobs.ts";
import type { SessionContext } from "./context/session-context.ts";
import type { DoneEvent } from "./events.ts";
import type { Programs } from "./programs.ts";
import { Turn, type TurnParts, type TurnRequest } from "./turn.ts";

export interface SessionParts extends Omit<TurnParts, "programs"> {
  id: string;
  loadPrograms(): Promise<Programs>;
}

export class Session {
  readonly id: string;
  readonly plan: Plan;
  readonly log: SessionLog;
  readonly context: SessionContext;
  readonly jobs: BackgroundJobs;
  readonly #parts: SessionParts;
  #loading: Promise<Programs> | undefined;
  #programs: Programs | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
    this.id = parts.id;
    this.plan = parts.plan;
    this.log = parts.log;
    this.context = parts.context;
    this.jobs = parts.jobs;
    parts.emit({ type: "session", id: parts.id });
  }

  /** One user turn. Never rejects: how it went is in the event. */
  turn(request: TurnRequest, model: Model): Promise<DoneEvent> {
    return this.#begin(request).converse(model);
  }

  /** One program with no model, through the same guards. */
  runProgram(request: TurnRequest, code: string, id?: string): Promise<DoneEvent> {
    return this.#begin(request).run(code, id);
  }

  /** The user's own command, which passes no guard. The model is told of it. */
  async runCommand(line: string, signal: AbortSignal): Promise<void> {
    await (await this.programs()).runUsersCommand(line, signal);
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    this.jobs.close();
    this.#programs?.close();
    this.log.store.close();
  }

  /** Loaded on first use. */
  programs(): Promise<Programs> {
    this.#loading ??= this.#parts.loadPrograms().then((programs) => {
      this.#programs = programs;
      return programs;
    });
    return this.#loading;
  }

  #begin(request: TurnRequest): Turn {
    return new Turn({ ...this.#parts, programs: () => this.programs() }, request);
  }
}
