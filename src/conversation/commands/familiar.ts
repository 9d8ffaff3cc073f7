// Commands by the names that users of other agents know.
import { APPROVAL_MODES } from "#guards/mode.ts";
import { type Command, type CommandContext, type Outcome, oneOf } from "./command.ts";
import { GUARD_COMMANDS } from "./guards.ts";
import { SESSION_COMMANDS } from "./sessions.ts";

const MODES = [...APPROVAL_MODES, "plan", "build"] as const;

function named(commands: readonly Command[], name: string): Command {
  const command = commands.find((command) => command.name === name);
  if (!command) throw new Error(`There is no command /${name}.`);
  return command;
}

function runGuardCommand(name: string, rest: string, context: CommandContext): Outcome | Promise<Outcome> {
  const command = named(GUARD_COMMANDS, name);
  return command.needs ? undefined : command.run(rest, context);
}

export const SESSION_ALIASES: readonly Command[] = [
  { ...named(SESSION_COMMANDS, "new"), name: "clear", help: { en: "The same as /new", zh: "同 /new" } },
  { ...named(SESSION_COMMANDS, "session"), name: "resume", help: { en: "The same as /session", zh: "同 /session" } },
];

const NOTHING_WAITS = { en: "Nothing is waiting for approval.", zh: "没有等待审批的操作。" };

export const APPROVAL_COMMANDS: readonly Command[] = [
  {
    name: "mode",
    usage: `[${MODES.join("|")}]`,
    help: { en: "Choose the approval mode, or Plan", zh: "切换审批模式或规划模式" },
    whileBusy: true,
    words: MODES,
    async run(rest, context) {
      const { planning } = context.conversation.status;
      if (rest) {
        const mode = oneOf(rest, MODES);
        if (mode === "plan" || mode === "build")
          return runGuardCommand("plan", mode === "plan" ? "on" : "off", context);
        return runGuardCommand("approval", mode, context);
      }
      const modes = await runGuardCommand("approval", "", context);
      if (!modes || !("choices" in modes)) return modes;
      const [label, detail] = planning
        ? ["build", { en: "leave Plan mode", zh: "退出规划模式" }]
        : ["plan", { en: "plan first, and change nothing", zh: "先规划，不做更改" }];
      return { ...modes, choices: [...modes.choices, { line: `/mode ${label}`, label, detail: context.say(detail) }] };
    },
  },
  {
    name: "approve",
    help: { en: "Say yes, once, to what is being asked", zh: "允许一次正在询问的操作" },
    whileBusy: true,
    run: (_rest, { conversation }) => (conversation.answerApproval({ answer: "once" }) ? undefined : NOTHING_WAITS),
  },
  {
    name: "deny",
    usage: "[TEXT]",
    help: { en: "Say no to it, with a note for the model", zh: "拒绝该操作，可附说明" },
    whileBusy: true,
    run(note, { conversation, say }) {
      if (conversation.answerApproval({ answer: "no", note: note || undefined })) return undefined;
      return note ? { type: "error", text: say(NOTHING_WAITS), mayBeMessage: true } : NOTHING_WAITS;
    },
  },
];
