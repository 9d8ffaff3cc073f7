// One turn: the model works until it answers, and then the goal's check is run.

import type { Todo } from "#guards/guard.ts";
import type { Image } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { Goal, Plan } from "#log/plan.ts";
import { countCost } from "#log/usage.ts";
import type { Model } from "#model/providers/provider.ts";
import type { BackgroundJobs } from "#system/process/background-jobs.ts";
import { type Hints, hinted, withCode } from "#text/error-codes.ts";
import type { AnswerSchema } from "./context/answer-schema.ts";
import type { SessionContext } from "./context/session-context.ts";
import type { DoneEvent, Emit } from "./events.ts";
import { converse, GoingInCircles, LimitReached, type Loop } from "./loop.ts";
import type { Programs } from "./programs.ts";
import type { ProgramRequest } from "./run-code.ts";

export interface TurnParts {
  log: SessionLog;
  plan: Plan;
  emit: Emit;
  tools(): readonly string[];
  context: SessionContext;
  jobs: BackgroundJobs;
  maxSteps(): number;
  outputCap?: number;
  hints?: Hints;
  programs(): Promise<Programs>;
  /** Before anything of a turn is logged or run: waits for what is still starting. */
  beforeTurn?(signal: AbortSignal): Promise<void>;
  /** Before each request, when messages can be added to the log. */
  beforeRequest?(signal: AbortSignal): Promise<void>;
  /** Last before each request, so that it sees every message of the user's, steers too. */
  attachFiles?(signal: AbortSignal): Promise<void>;
}

export interface TurnRequest extends Pick<ProgramRequest, "inputs" | "isScript"> {
  /** What the user said, or the program's name. It labels the turn for undo. */
  text: string;
  images?: Image[];
  /** The user's check. It becomes the goal's. */
  check?: string;
  /** The answer must be JSON that fits it. */
  answerSchema?: AnswerSchema;
  /** Called before each request, when messages can be added to the log without coming between a call and its report. */
  beforeStep?(): void;
  /** The end of a job starts it, so there is no message, and `text` is only its label. */
  woken?: boolean;
  /** Those that it begins with. */
  todos?: readonly Todo[];
  /** Whether this answer is a plan that can be built. */
  isPlan?(answer: string): boolean;
  signal: AbortSignal;
}

type Ending = Pick<DoneEvent, "status" | "text" | "error" | "limit" | "offer">;

/** How often a failed check, or an answer that does not fit its schema, goes back to the model. */
const MOST_RETRIES = 3;
const LONGEST_OBJECTIVE = 200;

export class Turn {
  readonly #parts: TurnParts;
  readonly #request: TurnRequest;
  readonly #goalBefore: Goal | null;
  #programs: Promise<Programs> | undefined;
  #model: Model | undefined;

  constructor(parts: TurnParts, request: TurnRequest) {
    this.#parts = parts;
    this.#request = request;
    this.#goalBefore = parts.plan.goal;
    parts.plan.beginTurn(request.todos);
    if (request.check) parts.plan.setUsersGoal(request.text.slice(0, LONGEST_OBJECTIVE).toWellFormed(), request.check);
  }

  /** Never rejects: how it went is in the event. */
  converse(model: Model): Promise<DoneEvent> {
    this.#model = model;
    const { log, context, tools, maxSteps, jobs } = this.#parts;
    const { images, signal, woken, isPlan } = this.#request;
    const beforeStep = async (): Promise<void> => {
      await this.#parts.beforeRequest?.(signal);
      for (const text of jobs.takeEndings()) log.append({ type: "user", from: "host", text });
      this.#request.beforeStep?.();
      await this.#parts.attachFiles?.(signal);
    };
    const hasJobs = (): boolean => jobs.running.length > 0;
    const steps = { taken: 0, most: maxSteps };
    return this.#finish(async () => {
      await this.#parts.beforeTurn?.(signal);
      const loop = { ...this.#parts, model, tools: tools(), programs: () => this.#load(), steps, beforeStep, hasJobs };
      await context.beginTurn(model);
      if (!woken)
        log.append({ type: "user", text: withTerms(this.#request), images: images?.length ? images : undefined });
      for (let retries = 0; ; retries++) {
        const answer = await this.#answer(loop);
        if (isPlan?.(answer)) return { status: "ok", text: answer, offer: "build" };
        const failure = await this.#failedCheck();
        if (!failure) return { status: this.#blocked() ? "blocked" : "ok", text: answer };
        if (failure.final || retries === MOST_RETRIES) return { status: "unproven", text: answer };
        const advice = 'You are not done. Mend the cause, or call update_goal with the action "blocked" and say why.';
        const waiting = jobs.running
          .map(({ id }) => ` Job ${id} still runs: wait for it if the check needs it.`)
          .join("");
        log.append({ type: "user", from: "host", text: `${failure.report}\n\n${advice}${waiting}` });
      }
    });
  }

  /** One program with no model. Only the user's own check is run after it. */
  run(code: string, id = "run"): Promise<DoneEvent> {
    const { check, signal, inputs, isScript } = this.#request;
    return this.#finish(async () => {
      await this.#parts.beforeTurn?.(signal);
      signal.throwIfAborted();
      const description = isScript ? this.#request.text : "";
      const { result } = await (await this.#load()).run({ id, code, description, inputs, isScript }, signal);
      signal.throwIfAborted();
      if (!result.ok) return { status: "error", text: "" };
      if (check && (await this.#failedCheck())) return { status: "unproven", text: "" };
      return { status: this.#blocked() ? "blocked" : "ok", text: "" };
    });
  }

  async #answer(loop: Loop): Promise<string> {
    const { answerSchema, signal } = this.#request;
    for (let retries = 0; ; retries++) {
      const answer = await converse(loop, signal);
      if (!answerSchema) return answer;
      const reading = answerSchema.read(answer);
      if ("json" in reading) return reading.json;
      if (retries === MOST_RETRIES) {
        const cause = `The answer did not fit the output schema in ${retries + 1} tries (${reading.errors.join(" ")}).`;
        throw withCode(new Error(`${cause} Simplify the schema, or choose another model.`), "model");
      }
      const text = `Your answer does not fit the schema:\n${reading.errors.join("\n")}\n\nAnswer again, with JSON alone.`;
      loop.log.append({ type: "user", from: "host", text });
    }
  }

  #load(): Promise<Programs> {
    this.#programs ??= this.#parts.programs().then((programs) => {
      programs.beginTurn(this.#request.text, this.#model);
      return programs;
    });
    return this.#programs;
  }

  #blocked(): boolean {
    const { goal } = this.#parts.plan;
    return goal !== this.#goalBefore && goal?.phase === "blocked";
  }

  /** Runs the check of an active goal, if this turn set the goal, changed files or follows a job. `final` when trying again cannot help. */
  async #failedCheck(): Promise<{ report: string; final: boolean } | undefined> {
    const changed = (await this.#programs)?.turnSoFar().changed ?? [];
    const { goal } = this.#parts.plan;
    if (
      !goal?.check ||
      goal.phase !== "active" ||
      (goal === this.#goalBefore && changed.length === 0 && !this.#request.woken)
    )
      return undefined;
    this.#parts.emit({ type: "check", command: goal.check });
    const { check, report } = await (await this.#load()).check(goal, this.#request.signal);
    return check.outcome === "passed" ? undefined : { report, final: check.outcome === "refused" };
  }

  async #finish(work: () => Promise<Ending>): Promise<DoneEvent> {
    const { log, plan, emit } = this.#parts;
    const stopped = (error: unknown): Ending =>
      this.#request.signal.aborted
        ? { status: "interrupted", text: "" }
        : {
            status: "error",
            text: "",
            error: hinted(error, this.#parts.hints),
            ...(error instanceof LimitReached && { limit: error.limit }),
            ...((error instanceof LimitReached || error instanceof GoingInCircles) && { offer: "continue" }),
          };
    const spent = countCost(log);
    const replaced = watchChecks(log, plan);
    const ending = await work().catch(stopped);
    const programs = await this.#programs?.catch(() => undefined);
    const soFar = programs?.turnSoFar() ?? { changed: [] };
    await programs?.endTurn().catch(() => {});
    const done: DoneEvent = { type: "done", ...ending, goal: plan.goal, ...soFar, ...replaced(), ...spent() };
    log.append({ type: "done", status: done.status, error: done.error });
    emit(done);
    return done;
  }
}

/** Until the returned function is called, notes each unmet check that the model replaces with another. */
function watchChecks(log: SessionLog, plan: Plan): () => Pick<DoneEvent, "replacedChecks"> {
  const replaced = new Set<string>();
  let last = plan.goal;
  const stop = log.listen((entry) => {
    if (entry.type !== "goal") return;
    if (last?.check && !last.proven && !last.undone && entry.goal.checkBy === "model") replaced.add(last.check);
    if (entry.goal.check) replaced.delete(entry.goal.check);
    last = entry.goal;
  });
  return () => {
    stop();
    return replaced.size > 0 ? { replacedChecks: [...replaced] } : {};
  };
}

/** The check and the schema are part of the user's message, so that a compaction keeps them with it. */
function withTerms({ text, check, answerSchema }: TurnRequest): string {
  const onCheck =
    check && `You are done when \`${check}\` exits 0. It is the goal's check, and is run after your answer.`;
  return [text, onCheck, answerSchema?.terms].filter(Boolean).join("\n\n");
}
