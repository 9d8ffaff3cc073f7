import type { SessionLog } from "#log/log.ts";
import type { Plan } from "#log/plan.ts";
import type { Model, ProviderError } from "#model/providers/provider.ts";
import { withCode } from "#text/error-codes.ts";
import type { Emit } from "../events.ts";
import { type CompactionCause, type CompactionSettings, type Compactor, type Context, RATIOS } from "./context.ts";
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

export class SessionContext implements Context {
  readonly #parts: ContextParts;
  readonly #meter: Meter;
  readonly #notes: Notes | undefined;
  readonly #windows = new Windows();
  /** Over the whole session, the latest last. */
  readonly #changed = new Set<string>();
  /** In tokens. */
  #notBefore = 0;
  /** Of the model that is being asked. */
  #price: Model["price"];

  constructor(parts: ContextParts) {
    const { log, tally, noteFiles } = parts;
    this.#parts = parts;
    this.#meter = new Meter(log);
    this.#notes = noteFiles && new Notes(log, noteFiles);
    chargeReplies(log, this.#meter, tally, () => this.#price);
    log.follow((entry) => {
      if (entry.type !== "result") return;
      for (const path of entry.changed) {
        this.#changed.delete(path);
        this.#changed.add(path);
      }
    });
  }

  used(): number {
    return this.#meter.used();
  }

  async beginTurn(model: Model): Promise<void> {
    this.#notBefore = 0;
    await this.#notes?.tellAll(this.#windows.of(model));
  }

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

  async compact(model: Model, cause: CompactionCause, signal: AbortSignal): Promise<boolean> {
    const { compact } = await import("./compaction.ts");
    const window = this.#windows.of(model);
    const job = { ...this.#parts, model, cause, signal, window, meter: this.#meter, changed: [...this.#changed] };
    const shrank = await compact(job);
    if (shrank) await this.#parts.tellMemory?.(signal);
    this.#notBefore = Number.isFinite(window) ? this.used() + window * GROWTH : 0;
    return shrank;
  }

  async recover(model: Model, overflow: ProviderError, signal: AbortSignal): Promise<void> {
    const { tally, compaction } = this.#parts;
    this.#windows.learn(model, overflow.message, Math.max(this.used(), this.#meter.estimated()));
    if (!compaction.auto) throw withCode(tooLong(overflow, "Compaction is off."), "compaction-off");
    this.#requireFit(this.#windows.of(model));
    if (!(await this.compact(model, "overflow", signal))) throw tooLong(overflow);
    await tally.requireRoom(model, this.used(), signal);
  }

  reportBytes(model: Model, wanted: number, waiting: number): number {
    const { safetyRatio = RATIOS.safety, toolOutputRatio = 1 } = this.#parts.compaction;
    const window = this.#windows.of(model);
    // One step gets half of the room that is left.
    const room = Math.min((window * (1 - safetyRatio) - this.used()) / 2, window * toolOutputRatio);
    const share = Math.floor((room * REPORT_BYTES_PER_TOKEN) / Math.max(waiting, 1));
    return Math.min(wanted, Math.max(share, SMALLEST_REPORT));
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
