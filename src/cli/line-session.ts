// The plain session: a line in, lines out. It works on any terminal, however dumb, and on pipes.

import type { ApprovalRequest, Approver } from "#agent/dispatch/approver.ts";
import type { Command } from "#conversation/commands/command.ts";
import { asText } from "#conversation/commands/result.ts";
import { CommandTable } from "#conversation/commands/table.ts";
import type { ConversationEvent, Draft } from "#conversation/conversation.ts";
import { leavingWords } from "#conversation/job-actions.ts";
import { offerLine } from "#conversation/offers.ts";
import { openingNotices } from "#conversation/replay.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import type { Connection } from "#model/providers/provider.ts";
import { openLocalConversation } from "#platform/local/conversation.ts";
import { guardStatus } from "#platform/local/guard-status.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { printable } from "#text/printable.ts";
import { TextView } from "./event-views.ts";
import type { Flags } from "./flags.ts";
import { imagesOf, type Setup, sessionOf } from "./invocation.ts";
import type { LineInput } from "./line-input.ts";
import { closeOnExit, complain, EXIT, stdout } from "./process.ts";

const HINT = "Say what to do; /help lists the commands. Ctrl+C stops a turn; /quit or Ctrl+D leaves.";

export async function lineSession(
  setup: Setup,
  connection: Connection,
  input: LineInput,
  { prompt, flags }: { prompt: string; flags: Flags },
): Promise<number> {
  let opening: Partial<Draft> = { check: flags.check, images: imagesOf(flags) };
  let exitCode = EXIT.ok;
  let leaving = false;
  /** Aborts when the end of a job starts a turn while a line is awaited. */
  let woken = new AbortController();
  const view = new TextView({ write: stdout, streamText: true, showWork: true });
  const approver = lineApprover(input);
  const conversation = closeOnExit(
    await openLocalConversation({
      setup,
      connection,
      flags,
      approver,
      scripted: !input.isTerminal,
      ...sessionOf({ flags, env: setup.env }),
    }),
  );
  const leave = (name: string): Command => ({
    name,
    help: { en: "Leave once the turn has ended", zh: "等当前回合结束后退出" },
    run() {
      leaving = true;
      return undefined;
    },
  });
  const commands = new CommandTable(conversation, {
    own: { general: [leave("quit"), leave("exit")] },
    confirmsYolo: input.isTerminal,
  });

  function show(event: ConversationEvent): void {
    // A job may end while the prompt is shown.
    if (event.type === "notice" && event.job && !conversation.status.busy) stdout("\n");
    view.show(event);
    // The history is not printed again, but what was noticed while the session opened is.
    if (event.type === "opened") openingNotices(event.past).forEach(view.show);
    if (event.type === "status" && conversation.status.busy) woken.abort();
    if (event.type !== "done") return;
    if (event.error) complain(event.error);
    if (event.offer) view.line(offerLine(event.offer));
    // A person has seen how each turn went. A script that pipes turns in has only the exit code.
    if (input.isTerminal || event.status === "ok") return;
    exitCode = EXIT[event.status];
    leaving ||= event.status === "interrupted";
  }

  async function take(line: string): Promise<void> {
    const result = await commands.run(line);
    const text = asText(result);
    if (result.type === "error" && !input.isTerminal) exitCode ||= EXIT.usage;
    if (text) view.line(text);
    if (result.type !== "send") return;
    if (result.steering) return conversation.steer(result.draft.text);
    conversation.send({ ...opening, ...result.draft });
    opening = {};
  }

  function awaitLine(): Promise<string | undefined> {
    woken = new AbortController();
    if (conversation.status.busy) woken.abort();
    return nextLine(input, woken.signal, () => leavingWords(conversation.jobs.list())?.en);
  }

  stdout(printable(`cst-ptc in ${setup.folders.workspace}\n${connection.model}, ${guardStatus(setup)}.\n${HINT}\n`));
  conversation.subscribe(show);
  for (const name of ["SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(EXIT.interrupted));
  input.onTypedAhead = (line) => {
    const atOnce = commands.worksWhileBusy(line);
    if (atOnce) void take(line.trim());
    return atOnce;
  };

  for (let line = prompt || (await awaitLine()); line !== undefined; line = await awaitLine()) {
    input.onInterrupt = () => {
      input.onInterrupt = () => process.exit(EXIT.interrupted);
      for (const { text } of conversation.cancel()) view.line(`Not sent: ${text}`);
    };
    if (line) await take(line);
    await conversation.idle();
    if (leaving) break;
  }
  const ending = leavingWords(conversation.jobs.list());
  if (ending) view.line(ending.en);
  return exitCode;
}

/** Undefined when the user leaves, and empty when `woken` aborts first. `warning` says what leaving would end. */
async function nextLine(
  input: LineInput,
  woken: AbortSignal,
  warning: () => string | undefined,
): Promise<string | undefined> {
  let warned = !input.isTerminal;
  input.onInterrupt = () => {
    if (!input.discardDraft()) {
      if (warned) process.exit(EXIT.interrupted);
      stdout(`\n${["Press Ctrl+C again to leave.", warning()].filter(Boolean).join(" ")}\n`);
      warned = true;
    }
    input.showPrompt();
  };
  stdout("\n");
  for (;;) {
    const line = (await input.next("> ", woken).catch(() => ""))?.trim();
    if (line !== "" || woken.aborted) return line;
  }
}

/** Approvals and questions, a line at a time. */
function lineApprover(input: LineInput): Approver {
  return {
    async approve(request, signal) {
      const { tool, args, kind, reasons, always, diffs, agent } = request;
      const asker = agent ? `[${agent}] ` : "";
      const titles = {
        call: `${tool} needs your approval.`,
        rerun: "Run it again outside the sandbox?",
        grant: "Allow this, and run it again?",
        load: "Let commands load this file?",
        connection: "Allow this connection?",
        changes: "Write these changes?",
      };
      const subject = diffs ? diffText(diffs) : argumentLines(args);
      stdout(
        printable(`\n  ${asker}${titles[kind]}\n${subject}\n${reasons.map((reason) => `  ${reason}\n`).join("")}`),
      );
      stdout(printable(choiceLines(request)));
      for (;;) {
        const line = (await input.answer("  Allow? ", signal))?.trim();
        if (line === undefined) return { answer: "no" };
        if (/^(y|yes|\/approve)$/i.test(line)) return { answer: "once" };
        if (/^a$/i.test(line) && always.tool) return { answer: "tool" };
        if (/^p$/i.test(line) && always.prefix) return { answer: "prefix" };
        const refusal = /^(?:no?|\/deny)\b[\s,.:]*(.*)$/is.exec(line);
        if (refusal) return { answer: "no", note: refusal[1] || undefined };
      }
    },
    async answer(question, options, signal) {
      const numbered = options.map((option, i) => `    ${i + 1}. ${option}\n`).join("");
      stdout(printable(`\n  ${question}\n${numbered}`));
      const line = await input.answer("  Your answer: ", signal);
      if (line === undefined) throw new Error("The user has left. Decide for yourself, and state the assumption.");
      return options[Number(line) - 1] ?? line;
    },
  };
}

function choiceLines({ always, kind }: ApprovalRequest): string {
  const choices = [
    kind === "load" ? "y: yes, in this workspace" : "y: once",
    always.tool && `a: always ${always.tool.map(describeAnswer).join(", ")}`,
    always.prefix && `p: always ${always.prefix.map(describeAnswer).join(", ")}`,
    "n: no (words after the n go to the model)",
  ];
  return choices.map((choice) => (choice ? `    ${choice}\n` : "")).join("");
}

/** In full: nobody can approve what they are not shown. */
function argumentLines(args: unknown): string {
  const lines = Object.entries(args ?? {}).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return text.includes("\n") ? `    ${name}:\n${text.trimEnd().replace(/^/gm, "      | ")}` : `    ${name}: ${text}`;
  });
  return lines.join("\n");
}

/** Staged changes as plain text, in full. */
function diffText(diffs: readonly FileDiff[]): string {
  const sections = diffs.map(({ kind, from, path, added, removed, patch }) => {
    const title = `${kind} ${from ? `${from} -> ` : ""}${path} (+${added} -${removed})`;
    return `    ${title}\n${patch.trimEnd().replace(/^/gm, "      ")}`.trimEnd();
  });
  return sections.join("\n");
}
