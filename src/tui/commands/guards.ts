// What the model may do, and why it may not.
import { APPROVAL_MODES, type ApprovalMode } from "../../../guards/mode.ts";
import { describeAnswer } from "../../../guards/policy/answers.ts";
import type { Words } from "../look.ts";
import { oneOf, WrongArguments } from "./arguments.ts";
import type { CommandContext, SlashCommand } from "./command.ts";
import { policyPage, whyText } from "./why.ts";

const MODE_WORDS: Record<ApprovalMode, Words> = {
  ask: { en: "writes, commands and the network ask first", zh: "写文件、命令和联网都先询问" },
  auto: { en: "writes and sandboxed commands run unasked", zh: "写文件和沙箱内的命令直接执行" },
  yolo: { en: "no questions, no sandbox; rules still hold", zh: "不询问、不进沙箱；规则仍然有效" },
};

export const GUARD_COMMANDS: readonly SlashCommand[] = [
  {
    name: "why",
    help: { en: "Explain the last refusal or prompt", zh: "解释上一次拒绝或询问" },
    whileBusy: true,
    run(_rest, context) {
      const objection = context.conversation.guards.lastObjection();
      const none = { en: "Nothing has been refused or asked yet.", zh: "还没有被拒绝或询问过的调用。" };
      context.screen.note(objection ? whyText(objection, context) : context.look.say(none));
    },
  },
  {
    name: "approval",
    usage: `[${APPROVAL_MODES.join("|")}]`,
    help: { en: "Choose what asks first", zh: "切换审批模式" },
    whileBusy: true,
    words: APPROVAL_MODES,
    async run(rest, context) {
      const mode = rest ? oneOf(rest, APPROVAL_MODES) : await pickMode(context);
      if (mode) useMode(mode, context);
    },
  },
  {
    name: "yolo",
    help: { en: "Turn yolo on or off, for this run", zh: "开关 yolo（仅本次运行）" },
    whileBusy: true,
    run(_rest, context) {
      const {
        status,
        config: { setup },
      } = context.conversation;
      const usual = context.modeBeforeYolo ?? (setup.settings.approval === "ask" ? "ask" : "auto");
      useMode(status.approval === "yolo" ? usual : "yolo", context);
    },
  },
  {
    name: "preset",
    usage: "[NAME...]",
    help: { en: "Choose the guard preset", zh: "切换守卫预设" },
    async run(rest, context) {
      const { conversation, screen, look } = context;
      const names = rest || (await pickPreset(context));
      if (!names) return;
      await conversation.config.setPresets(names.split(/[\s,+]+/).filter(Boolean));
      const presets = conversation.status.presets.join("+");
      const chosen = {
        en: `The preset is ${presets}. /policy shows its rules.`,
        zh: `预设：${presets}。用 /policy 查看规则。`,
      };
      screen.note(look.say(chosen), "good");
    },
  },
  {
    name: "policy",
    help: { en: "Show every rule in force", zh: "查看生效中的全部规则" },
    whileBusy: true,
    run: (_rest, context) => context.dialogs.page(context.look.say({ en: "Policy", zh: "策略" }), policyPage(context)),
  },
  {
    name: "sandbox",
    help: { en: "Show the sandbox and what it misses", zh: "查看沙箱及其覆盖不到之处" },
    whileBusy: true,
    async run(_rest, { conversation, dialogs, look }) {
      const lines = await conversation.workspace.sandboxReport();
      await dialogs.page(look.say({ en: "Sandbox", zh: "沙箱" }), lines.join("\n"));
    },
  },
  {
    name: "permissions",
    usage: "[reset]",
    help: { en: "Show or forget the saved answers", zh: "查看或清空已保存的授权" },
    whileBusy: true,
    words: ["reset"],
    async run(rest, context) {
      const { conversation, screen, look } = context;
      if (!rest) return screen.note(permissionsText(context));
      oneOf(rest, ["reset"]);
      await conversation.config.resetPermissions();
      screen.note(look.say({ en: "The saved answers are forgotten.", zh: "已清空保存的授权。" }), "good");
    },
  },
  {
    name: "tools",
    usage: "[on NAME|off NAME|minimal|default]",
    help: { en: "Show the tools, or turn them on or off", zh: "查看或开关工具" },
    words: ["on", "off", "minimal", "default"],
    run(rest, context) {
      if (rest && !/^((on|off)\s+\S.*|minimal|default)$/is.test(rest)) throw new WrongArguments();
      if (rest) context.conversation.config.setTools(rest.replace(/^\S+/, (word) => word.toLowerCase()));
      context.screen.note(toolsText(context));
    },
  },
];

function pickMode({ conversation, dialogs, look }: CommandContext): Promise<ApprovalMode | undefined> {
  const choices = APPROVAL_MODES.map((value) => ({
    value,
    label: value,
    detail: look.say(MODE_WORDS[value]),
    current: value === conversation.status.approval,
  }));
  return dialogs.pick(look.say({ en: "Approval mode", zh: "审批模式" }), choices);
}

function useMode(mode: ApprovalMode, context: CommandContext): void {
  const { conversation, screen, look } = context;
  if (conversation.status.approval !== "yolo") context.modeBeforeYolo = conversation.status.approval;
  conversation.guards.setApproval(mode);
  const { en, zh } = MODE_WORDS[mode];
  screen.note(look.say({ en: `Approval is ${mode}: ${en}.`, zh: `审批模式 ${mode}：${zh}。` }));
}

async function pickPreset({ conversation, dialogs, look }: CommandContext): Promise<string | undefined> {
  const untrusted = look.say({ en: "(not trusted) ", zh: "（未信任）" });
  const choices = (await conversation.config.listPresets()).map(({ name, title, file, trusted }) => ({
    value: name,
    label: name,
    detail: (trusted ? "" : untrusted) + (title ? look.say({ zh: title.en, ...title }) : (file ?? "")),
    current: conversation.status.presets.includes(name),
  }));
  return dialogs.pick(look.say({ en: "Preset", zh: "预设" }), choices);
}

function permissionsText({ conversation, look }: CommandContext): string {
  const ignored = look.say({ en: " (not trusted, so ignored)", zh: "（未信任，已忽略）" });
  const lines = conversation.config
    .permissions()
    .map(({ answer, trusted }) => `  ${describeAnswer(answer)}${trusted ? "" : ignored}`);
  const none = {
    en: "No answers are saved. At a prompt, a or p saves one.",
    zh: "没有已保存的授权。在询问时按 a 或 p 可保存。",
  };
  const heading = {
    en: "Always allowed (/permissions reset forgets them):",
    zh: "总是允许（/permissions reset 可清空）：",
  };
  return lines.length > 0 ? [look.say(heading), ...lines].join("\n") : look.say(none);
}

function toolsText({ conversation, look }: CommandContext): string {
  const tools = conversation.config.listTools();
  const named = (wanted: boolean) =>
    tools.flatMap(({ name, on }) => (on === wanted ? name : [])).join(", ") || look.say({ en: "none", zh: "无" });
  const [on, off] = [named(true), named(false)];
  return look.say({ en: `On: ${on}\nOff: ${off}`, zh: `开启：${on}\n关闭：${off}` });
}
