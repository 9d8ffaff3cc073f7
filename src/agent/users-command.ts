// A command that the user typed. It passes no guard, and it is journalled like any other.

import { messageOf } from "#guards/errors.ts";
import { type CallRecord, millisecondsSince } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { ProgramOutcome } from "#runner/program.ts";
import { now } from "#system/undo/clock.ts";
import type { DispatchContext } from "./dispatch/context.ts";
import { learnSecrets } from "./dispatch/loaded-files.ts";
import type { Emit } from "./events.ts";
import { HOST_REPORT_BYTES, writeReport } from "./report.ts";
import { ChangeReporter } from "./shown-diffs.ts";
import { serviceOf } from "./tools/tool.ts";

/** The user is watching, and can stop it. */
const SECONDS = 86_400;

interface Setting {
  dispatchContext: DispatchContext;
  log: SessionLog;
  emit: Emit;
  outputCap?: number;
}

/** Never rejects: how it went is in the events. */
export async function runUsersCommand(setting: Setting, line: string, signal: AbortSignal): Promise<void> {
  const { dispatchContext, log, emit, outputCap = HOST_REPORT_BYTES } = setting;
  const { workspace } = dispatchContext.services;
  const began = performance.now();
  const program = `command_${log.length}`;
  const start = { type: "program", id: program, code: line, description: `!${line}` } as const;
  log.append({ ...start, began: now() });
  emit(start);

  workspace.journal.beginTurn(start.description);
  const mark = workspace.journal.mark();
  const { output, fault } = await execute(setting, program, line, signal);
  await new ChangeReporter(setting, program, mark).end();
  const changed = workspace.changedSince(mark);
  await workspace.journal.endTurn();
  const ending = { program, ok: !fault, ms: millisecondsSince(began) };
  const verdict = { decision: "allow", rule: "user", reason: "It is the user's own command." } as const;
  const call: CallRecord = { type: "call", tool: "run_shell", args: { command: line }, ...verdict, ...ending };
  emit({ ...call, error: fault });
  log.append({ type: "result", ...ending, changed });
  emit({ type: "result", ...ending, output, changed, error: fault ? { kind: "tool", message: fault } : undefined });

  const outcome: ProgramOutcome = { ok: true, value: [output.trimEnd(), fault ?? "Exit code 0."].join("\n").trim() };
  const facts = log.conceal({ code: "", outcome, printed: [], changed, refusals: [], notices: [] });
  const report = writeReport(facts, outputCap, (whole) => log.store.keep(whole));
  log.append({ type: "user", from: "host", program, text: `The user ran this command: ${line}\n\n${report}` });
}

async function execute(
  { dispatchContext, emit }: Setting,
  program: string,
  line: string,
  signal: AbortSignal,
): Promise<{ output: string; fault?: string }> {
  const { workspace } = dispatchContext.services;
  const shell = serviceOf(dispatchContext.services, "shell");
  learnSecrets(dispatchContext);
  const { secrets } = dispatchContext;
  const { write: onOutput, end } = secrets.stream((text) => emit({ type: "progress", program, text }));
  const run = () => shell.run({ run: line, cwd: workspace.root, timeoutSeconds: SECONDS, signal, onOutput });
  try {
    const notice = (text: string): void => emit({ type: "notice", text });
    const { exitCode, stdout, stderr } = await workspace.journal.aroundCommand(run, notice, signal);
    return { output: secrets.text(stdout + stderr), fault: exitCode === 0 ? undefined : `Exit code ${exitCode}.` };
  } catch (error) {
    return { output: "", fault: signal.aborted ? "The user stopped it." : messageOf(error) };
  } finally {
    end();
  }
}
