// Runs a session's programs in the sandbox, and passes their calls to a dispatcher.

import { Account } from "#log/account.ts";
import { type Entry, type Image, MOST_IMAGES, millisecondsSince, type Report } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { Goal } from "#log/plan.ts";
import { ProgramState } from "#log/program-state.ts";
import type { Model } from "#model/providers/provider.ts";
import type { CallOutcome, ProgramError, ProgramHost, ProgramOutcome, Runner } from "#runner/program.ts";
import type { TypeChecker, TypecheckMode } from "#runner/type-checker.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { now } from "#system/undo/clock.ts";
import { type Hints, withHint } from "#text/error-codes.ts";
import { attachmentLines } from "./attachments.ts";
import type { CallObserver, DispatchContext } from "./dispatch/context.ts";
import { Dispatcher } from "./dispatch/dispatcher.ts";
import { Refusal } from "./dispatch/ending.ts";
import type { CheckResult } from "./dispatch/proof.ts";
import type { Emit, ResultEvent } from "./events.ts";
import { FinishedCalls, RecoveredResults } from "./finished-calls.ts";
import { capFor } from "./output-cap.ts";
import { HOST_REPORT_BYTES, writeAttachments, writeReport } from "./report.ts";
import type { ProgramRequest } from "./run-code.ts";
import { ChangeReporter, type Shown, shownDiffs } from "./shown-diffs.ts";
import { TypeGate } from "./type-gate.ts";
import { runUsersCommand } from "./users-command.ts";
import { WarmUp } from "./warm-up.ts";

export interface ProgramSetting {
  dispatchContext: DispatchContext;
  runner: Runner;
  checker: TypeChecker;
  typecheck: TypecheckMode;
  log: SessionLog;
  emit: Emit;
  hints?: Hints;
  /** Bytes of a report, if the user has set them. */
  outputCap?: number;
  /** Ends the processes that the tools started. */
  release(): void;
}

export class Programs {
  /** The model of the turn that is going on, for its subagents. */
  model: Model | undefined;
  readonly #setting: ProgramSetting;
  readonly #state: ProgramState;
  readonly #recovered: RecoveredResults;
  readonly #warmUp: WarmUp;
  #turnMark = 0;

  constructor(setting: ProgramSetting) {
    this.#setting = setting;
    this.#state = new ProgramState(setting.log);
    this.#recovered = new RecoveredResults(setting.log);
    this.#warmUp = new WarmUp(setting);
  }

  /** Undo takes back consecutive turns of one `group` together, whichever process made them. */
  beginTurn(label: string, model?: Model, group?: string): void {
    this.model = model;
    const { prover, services } = this.#setting.dispatchContext;
    services.workspace.journal.beginTurn(label, group);
    prover.beginTurn();
    this.#turnMark = services.workspace.journal.mark();
  }

  /** What the turn has done so far. A goal that was proven before the last change is open again. */
  turnSoFar(): { changed: string[]; check?: CheckResult } {
    const { prover, services } = this.#setting.dispatchContext;
    prover.reopenIfStale();
    return { changed: services.workspace.changedSince(this.#turnMark), check: prover.last };
  }

  async endTurn(): Promise<void> {
    const { prover, services } = this.#setting.dispatchContext;
    await services.workspace.journal.endTurn();
    await prover.protectedFiles.endTurn();
  }

  /** Starts what a program with this text in it will need. */
  warm(text: string): void {
    this.#warmUp.read(text);
  }

  /** Never rejects. `report` is what the model is told. */
  async run(request: ProgramRequest, signal: AbortSignal): Promise<{ result: ResultEvent; report: Report }> {
    const { dispatchContext, log, emit, outputCap } = this.#setting;
    const { id, code, description, maxOutput = outputCap ?? capFor() } = request;
    const began = performance.now();
    log.append({ type: "program", id, code, description, began: now() });
    emit({ type: "program", id, code, description });
    this.#warmUp.finish(code);
    dispatchContext.guarding.ungated = request.isScript === true;

    const { workspace } = dispatchContext.services;
    const mark = workspace.journal.mark();
    const record = new ProgramRecord();
    record.changes = new ChangeReporter(this.#setting, id, mark);
    const { state, ...outcome } = await this.#execute(request, record, signal);
    await record.changes.end();
    dispatchContext.guarding.ungated = false;
    if (state !== undefined) this.#state.set(state);
    if (signal.aborted && !outcome.ok) record.notices.add(interruptedNote(record.account, code));

    const changed = workspace.changedSince(mark);
    for (const text of await newErrors(dispatchContext, mark, signal)) {
      emit({ type: "notice", text, program: id });
      record.notices.add(text);
    }
    const output = record.printed.map((values) => `${values.join(" ")}\n`).join("");
    const ms = millisecondsSince(began);
    const result: ResultEvent = { type: "result", program: id, ...outcome, output, changed, ms };
    log.append({ type: "result", program: id, ok: result.ok, changed, ms });
    emit(result);
    const { shown: printed, refusals, finished } = record;
    const failure = outcome.ok
      ? undefined
      : { failedCall: finished.culprit(outcome.error), recovered: this.#recovered.keep(finished) };
    const [notices, matches] = [[...record.notices], workspace.longLineMatches.splice(0)];
    const facts = log.conceal({ printed, refusals, notices, code, outcome, changed, matches, ...failure });
    const text = writeReport(facts, maxOutput, (whole) => log.store.keep(whole));
    const images = record.images.length > 0 ? record.images : undefined;
    return { result, report: { type: "report", id, ok: result.ok, text, images } };
  }

  /** Runs the goal's check outside any program. `report` is what to tell the model if it did not pass. */
  async check(goal: Goal, signal: AbortSignal): Promise<{ check: CheckResult; report: string }> {
    const { log, outputCap = HOST_REPORT_BYTES } = this.#setting;
    const record = new ProgramRecord();
    const dispatcher = this.#dispatcherOutsidePrograms("check", record, signal);
    const check = await dispatcher.prove(goal).finally(() => dispatcher.finish());
    const outcome: ProgramOutcome = { ok: true, value: check.detail };
    const facts = { code: "", outcome, printed: [], changed: [], refusals: [], notices: [...record.notices] };
    return { check, report: writeReport(log.conceal(facts), outputCap, (text) => log.store.keep(text)) };
  }

  /** One call with no program around it, through the same guards. Never rejects. */
  async call(tool: string, args: unknown, signal: AbortSignal): Promise<CallOutcome> {
    const dispatcher = this.#dispatcherOutsidePrograms("call", new ProgramRecord(), signal);
    const outcome = await dispatcher.call(tool, args);
    await dispatcher.finish();
    return outcome;
  }

  /** Tells the model the files that a message of the user's names with @, in at most `bytes`. */
  async attach(message: string, bytes: number, signal: AbortSignal): Promise<void> {
    const { dispatchContext, log, emit } = this.#setting;
    const record = new ProgramRecord();
    const dispatcher = this.#dispatcherOutsidePrograms("attach", record, signal);
    const sent = log.messages.filter((each) => each.type === "user").findLast(({ from }) => !from)?.images ?? [];
    const lines = await attachmentLines(
      { text: message, sent },
      dispatchContext.services.workspace,
      async (tool, args) => dispatcher.call(tool, args),
      (text) => emit({ type: "notice", text }),
    ).finally(() => dispatcher.finish());
    if (lines.length === 0 || signal.aborted) return;
    const told = log.conceal([...lines, ...[...record.notices].map((notice) => [notice])]);
    const text = writeAttachments(told, bytes, (whole) => log.store.keep(whole));
    log.append({ type: "user", from: "host", text, images: record.images.length > 0 ? record.images : undefined });
  }

  /** For output that does not pass through a call's result. */
  mask(text: string): string {
    return this.#setting.log.conceal(this.#setting.dispatchContext.secrets.text(text));
  }

  shown(diffs: readonly FileDiff[]): Shown {
    return shownDiffs(this.#setting, diffs);
  }

  runUsersCommand(line: string, signal: AbortSignal): Promise<void> {
    return runUsersCommand(this.#setting, line, signal);
  }

  close(): void {
    this.#setting.runner.close();
    this.#setting.checker.close();
    this.#setting.release();
  }

  async #execute(
    { id, code, inputs }: ProgramRequest,
    record: ProgramRecord,
    signal: AbortSignal,
  ): Promise<ProgramOutcome> {
    const { dispatchContext, runner, checker, typecheck, log, hints } = this.#setting;
    const types = new TypeGate(checker, typecheck, code, signal);
    const early = await types.beforeStart();
    if (early) return { ok: false, error: early };

    // The host's own reasons to end a program cannot be thrown into it, since it could catch them.
    const halted = new AbortController();
    const halt = (error: ProgramError): void => {
      halted.abort(error);
      dispatcher.stop();
    };
    const observer: CallObserver = {
      ...this.#observer(id, record),
      async beforeChange() {
        const error = await types.beforeChange();
        if (!error) return log.store.flush();
        halt(error);
        throw new Refusal({ decision: "deny", rule: "typecheck", reason: error.message });
      },
      unwritten: ({ code, message }) => halt({ kind: code === "denied" ? "denied" : "tool", message }),
    };
    const dispatcher = new Dispatcher(dispatchContext, id, observer, signal);
    const host: ProgramHost = {
      call: (tool, args) => record.finished.watch(tool, args, dispatcher.call(tool, args)),
      print(values, data) {
        record.printed.push(values);
        record.shown.push(data ? values.map((text, at) => data[at] ?? text) : values);
      },
    };
    const program = {
      code,
      inputs,
      state: this.#state.json,
      recovered: this.#recovered.jsonFor(code),
      tools: [...dispatchContext.tools.keys()],
    };
    const outcome = await runner.run(program, host, AbortSignal.any([signal, halted.signal]));
    const failedByItself = !outcome.ok && !halted.signal.aborted;
    if (!outcome.ok) dispatcher.stop();
    await dispatcher.finish();
    if (halted.signal.aborted && !failedByItself && !signal.aborted) return { ok: false, error: halted.signal.reason };
    if (!outcome.ok)
      outcome.error = { ...outcome.error, message: withHint(outcome.error.message, outcome.error.code, hints) };
    return types.explain(outcome);
  }

  #dispatcherOutsidePrograms(id: string, record: ProgramRecord, signal: AbortSignal): Dispatcher {
    const { dispatchContext, log } = this.#setting;
    const observer = { ...this.#observer(id, record), beforeChange: async () => log.store.flush(), unwritten() {} };
    return new Dispatcher(dispatchContext, id, observer, signal);
  }

  #observer(
    program: string,
    record: ProgramRecord,
  ): Pick<CallObserver, "starting" | "running" | "called" | "progress" | "notice" | "show"> {
    const { log, emit } = this.#setting;
    const note = (entry: Entry): void => record.account.take(log.append(entry));
    return {
      starting(entry) {
        note(entry);
        log.store.flush();
      },
      running: (call) => emit({ type: "running", program, ...call }),
      called(call, details) {
        record.changes?.refreshSoon();
        note({ ...call, ...details });
        emit(details.staged ? { ...call, staged: true } : call);
        if (call.decision === "deny") record.refusals.push(`${call.tool}: ${call.reason}`);
      },
      progress: (text) => emit({ type: "progress", program, text }),
      show(image) {
        if (record.images.length >= MOST_IMAGES)
          throw new Error(`A program can show ${MOST_IMAGES} images. View the rest in the next one.`);
        record.images.push(image);
      },
      notice(text, advice) {
        const told = advice ? `${text} ${advice}` : text;
        if (!record.notices.has(told)) emit({ type: "notice", text, program });
        record.notices.add(told);
      },
    };
  }
}

/** What the running language servers find wrong since the journal's `mark`, in the files that may be read. */
async function newErrors(
  { services, guarding, secrets }: DispatchContext,
  mark: number,
  signal: AbortSignal,
): Promise<string[]> {
  const { workspace, languageServers } = services;
  if (!languageServers?.running || signal.aborted) return [];
  const context = { workspace, signal, mayRead: guarding.readFilter("diagnostics"), notice() {} };
  return (await (await languageServers.load()).newErrors(mark, context)).map((text) => secrets.text(text));
}

function interruptedNote(account: Account, code: string): string {
  const atomic = /\batomic\s*\(/.test(code) ? "\nAn atomic block that had failed, or was still open, was undone." : "";
  return `The user interrupted this program.\n${account.text()}${atomic}`;
}

/** What is gathered for the model while a program runs. */
class ProgramRecord {
  changes: ChangeReporter | undefined;
  readonly account = new Account();
  readonly printed: string[][] = [];
  /** As `printed`, with the data in place of the text where the report has a better shape for it. */
  readonly shown: unknown[][] = [];
  readonly finished = new FinishedCalls();
  readonly refusals: string[] = [];
  readonly images: Image[] = [];
  readonly notices = new Set<string>();
}
