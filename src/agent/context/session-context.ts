import type { SessionLog } from "#log/log.ts";
import type { Plan } from "#log/plan.ts";
import type { Model, ProviderError } from "#model/providers/provider.ts";
import { withCode } from "#text/error-codes.ts";
import type { Emit } from "../events.ts";
import { capFor } from "../output-cap.ts";
import type { ContextBreakdown } from "./breakdown.ts";
import { type CompactionCause, type CompactionSettings, type Compactor, RATIOS } from "./context.ts";
import { type NoteFiles, Notes } from "./notes.ts";
import { chargeReplies, type SpendingTally } from "./tally.ts";
import { Meter, messageTokens } from "./tokens.ts";
import { Windows } from "./windows.ts";

export interface ContextParts {
  log: SessionLog;
  plan: Plan;
  emit: Emit;
  tally: SpendingTally;
  compaction: CompactionSettings;
  compactor?(): Compactor | undefined;
  /** Left out when notes are turned off. */
  noteFiles?: NoteFiles;
  /** After a compaction: appends the workspace's memory, unless the history still shows it. */
  tellMemory?(signal: AbortSignal): Promise<void>;
}

/** After a compaction that did not help enough, the history must grow by this share of the window before another. */
const GROWTH = 0.1;

const REPORT_BYTES_PER_TOKEN = 3;
const SMALLEST_REPORT = 1024;

/** Keeps a session's history within its model's window, and up to date with the project's notes. */
export class SessionContext {
  readonly #parts: ContextParts;
  readonly #meter: Meter;
  readonly #notes: Notes | undefined;
  readonly #windows = new Windows();
  /** The files changed in the whole session, the latest last. */
  readonly #changed = new Set<string>();
  /** No automatic compaction happens until the history has this many tokens. */
  #notBefore = 0;
  /** The objective of the goal, and what it was when the last turn ended. */
  #objective: { now?: string; before?: string } = {};
  /** The price of the model that is being asked. */
  #price: Model["price"];

  constructor(parts: ContextParts) {
    const { log, tally, noteFiles } = parts;
    this.#parts = parts;
    this.#meter = new Meter(log);
    this.#notes = noteFiles && new Notes(log, noteFiles);
    chargeReplies(log, this.#meter, tally, () => this.#price);
    log.follow((entry) => {
      if (entry.type === "goal") this.#objective.now = entry.goal.objective;
      if (entry.type === "done") this.#objective.before = this.#objective.now;
      if (entry.type !== "result") return;
      for (const path of entry.changed) {
        this.#changed.delete(path);
        this.#changed.add(path);
      }
    });
  }

  /** The tokens that the next request would hold. */
  used(): number {
    return this.#meter.used();
  }

  /** `purposes` are the programs' descriptions, by id. */
  async breakdown(purposes: ReadonlyMap<string, string>): Promise<ContextBreakdown> {
    const { breakdownOf } = await import("./breakdown.ts");
    return breakdownOf(this.#parts.log, { fixed: this.#meter.fixed(), used: this.used() }, purposes);
  }

  /** Call it before the user's message is logged, so that notes come first. */
  async beginTurn(model: Model): Promise<void> {
    this.#notBefore = 0;
    await this.#notes?.tellAll(this.#windows.of(model));
  }

  /** Before each request. It may add to the log, or compact it. Throws when the token budget is spent. */
  async prepare(model: Model, signal: AbortSignal): Promise<void> {
    const { tally, compaction } = this.#parts;
    const window = this.#windows.of(model);
    this.#price = model.price;
    this.#requireFit(window);
    await this.#notes?.tellReached(window);
    const { compactRatio = RATIOS.compact, safetyRatio = RATIOS.safety } = compaction;
    const full = window * Math.min(compactRatio, 1 - safetyRatio);
    if (compaction.auto && this.used() >= Math.max(full, this.#notBefore)) await this.compact(model, "full", signal);
    await tally.requireRoom(model, this.used(), signal);
  }

  /** Summarises the older part of the history. False when it cannot be made shorter. */
  async compact(model: Model, cause: CompactionCause, signal: AbortSignal): Promise<boolean> {
    const { compact } = await import("./compaction.ts");
    const window = this.#windows.of(model);
    const job = { ...this.#parts, model, cause, signal, window, meter: this.#meter, changed: [...this.#changed] };
    const shrank = await compact({
      ...job,
      goalIsEarlier: this.#objective.now === this.#objective.before && this.#objective.before !== undefined,
    });
    if (shrank) await this.#parts.tellMemory?.(signal);
    this.#notBefore = Number.isFinite(window) ? this.used() + window * GROWTH : 0;
    return shrank;
  }

  /** Makes room after the provider refused a request as too long, or throws an error that says what to do. */
  async recover(model: Model, overflow: ProviderError, signal: AbortSignal): Promise<void> {
    const { tally, compaction } = this.#parts;
    this.#windows.learn(model, overflow.message, Math.max(this.used(), this.#meter.estimated()));
    if (!compaction.auto) throw withCode(tooLong(overflow, "Compaction is off."), "compaction-off");
    this.#requireFit(this.#windows.of(model));
    if (!(await this.compact(model, "overflow", signal))) throw tooLong(overflow);
    await tally.requireRoom(model, this.used(), signal);
  }

  /** The bytes that a report may have, given the bytes wanted and the number of calls still to be reported. */
  reportBytes(model: Model, wanted: number | undefined, waiting: number): number {
    const { safetyRatio = RATIOS.safety, toolOutputRatio = 1 } = this.#parts.compaction;
    const window = this.#windows.of(model);
    // One step gets half of the room that is left.
    const room = Math.min((window * (1 - safetyRatio) - this.used()) / 2, window * toolOutputRatio);
    const share = Math.floor((room * REPORT_BYTES_PER_TOKEN) / Math.max(waiting, 1));
    return Math.min(wanted ?? capFor(window), Math.max(share, SMALLEST_REPORT));
  }

  /** The user's words are never summarised in their own turn, and some servers would cut them without saying so. */
  #requireFit(window: number): void {
    const last = this.#parts.log.messages.at(-1);
    if (last?.type !== "user" || last.from) return;
    const tokens = messageTokens(last);
    if (tokens <= window) return;
    const cause = `The message is about ${tokens} tokens, and the model's context window holds ${window}.`;
    const cure = "Save the text in a file and name the file instead, or choose a model with a larger window.";
    throw withCode(new Error(`${cause} ${cure}`), "model");
  }
}

const SEND_LESS =
  "The history could not be made short enough. If one message is too long, save its text in a file and name the file instead.";

export function tooLong(overflow: ProviderError, cure = SEND_LESS): Error {
  return withCode(new Error(`${overflow.message} ${cure}`, { cause: overflow }), "model");
}
