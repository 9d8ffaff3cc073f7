// What the model may do, and why it may not.
import { APPROVAL_MODES, type ApprovalMode } from "#guards/mode.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { Words } from "#text/words.ts";
import { YOLO_QUESTION } from "../approval-words.ts";
import { type Command, type CommandContext, type Outcome, oneOf, WrongArguments } from "./command.ts";
import { policyParts, whyText } from "./why.ts";

const MODE_WORDS: Record<ApprovalMode, Words> = {
  ask: { en: "writes, commands and the network ask first", zh: "写文件、命令和联网都先询问" },
  auto: { en: "writes and sandboxed commands run unasked", zh: "写文件和沙箱内的命令直接执行" },
  yolo: { en: "no questions, no sandbox; rules still hold", zh: "不询问、不进沙箱；规则仍然有效" },
};

export const GUARD_COMMANDS: readonly Command[] = [
  {
    name: "why",
    help: { en: "Explain the last refusal or prompt", zh: "解释上一次拒绝或询问" },
    whileBusy: true,
    run(_rest, context) {
      const objection = context.conversation.guards.lastObjection();
      if (objection) return { type: "text", text: whyText(objection, context) };
      return { en: "Nothing has been refused or asked yet.", zh: "还没有被拒绝或询问过的调用。" };
    },
  },
  {
    name: "approval",
    usage: `[${APPROVAL_MODES.join("|")}]`,
    help: { en: "Choose what asks first", zh: "切换审批模式" },
    whileBusy: true,
    words: APPROVAL_MODES,
    run(rest, context) {
      const { conversation, say } = context;
      if (rest) return useMode(oneOf(rest, APPROVAL_MODES), context);
      const choices = APPROVAL_MODES.map((label) => ({
        line: `/approval ${label}`,
        label,
        detail: say(MODE_WORDS[label]),
        current: label === conversation.status.approval,
      }));
      return { type: "choices", title: say({ en: "Approval mode", zh: "审批模式" }), choices };
    },
  },
  {
    name: "yolo",
    usage: "[--force]",
    help: { en: "Turn yolo on or off, for this run", zh: "开关 yolo（仅本次运行）" },
    whileBusy: true,
    run(rest, context) {
      const { conversation, config, beforeYolo } = context;
      if (rest) return useMode("yolo", context, oneOf(rest, ["--force"]) === "--force");
      const usual = config && config.setup.settings.approval !== "ask" ? "auto" : "ask";
      return useMode(conversation.status.approval === "yolo" ? (beforeYolo ?? usual) : "yolo", context);
    },
  },
  {
    name: "plan",
    usage: "[on|off|build]",
    help: { en: "Turn Plan mode on or off, or build the plan", zh: "开关规划模式，或按规划构建" },
    whileBusy: true,
    words: ["on", "off", "build"],
    run(rest, { conversation }) {
      if (rest.toLowerCase() === "build") return { type: "send", draft: conversation.accept("build") };
      const planning = rest ? oneOf(rest, ["on", "off"]) === "on" : !conversation.status.planning;
      conversation.guards.setPlanning(planning);
      if (planning)
        return { en: "Plan mode is on: the model changes nothing.", zh: "规划模式已开启：模型不做任何改动。" };
      return { en: "Plan mode is off.", zh: "规划模式已关闭。" };
    },
  },
  {
    name: "preset",
    usage: "[NAME...]",
    help: { en: "Choose the guard preset", zh: "切换守卫预设" },
    needs: "config",
    async run(rest, context) {
      if (!rest) return presetChoices(context);
      await context.config.setPresets(rest.split(/[\s,+]+/).filter(Boolean));
      const presets = context.conversation.status.presets.join("+");
      return {
        en: `The preset is ${presets}. /policy shows its rules.`,
        zh: `预设：${presets}。用 /policy 查看规则。`,
        tone: "good",
      };
    },
  },
  {
    name: "policy",
    help: { en: "Show every rule in force", zh: "查看生效中的全部规则" },
    whileBusy: true,
    run: (_rest, context) => ({
      type: "page",
      title: context.say({ en: "Policy", zh: "策略" }),
      parts: policyParts(context),
    }),
  },
  {
    name: "sandbox",
    help: { en: "Show the sandbox and what it misses", zh: "查看沙箱及其覆盖不到之处" },
    needs: "workspace",
    whileBusy: true,
    async run(_rest, { workspace, say }) {
      const lines = await workspace.sandboxReport();
      return { type: "page", title: say({ en: "Sandbox", zh: "沙箱" }), parts: [lines.join("\n")] };
    },
  },
  {
    name: "permissions",
    usage: "[reset]",
    help: { en: "Show or forget the saved answers", zh: "查看或清空已保存的授权" },
    needs: "config",
    whileBusy: true,
    words: ["reset"],
    async run(rest, context) {
      if (!rest) return savedAnswers(context);
      oneOf(rest, ["reset"]);
      await context.config.resetPermissions();
      return { en: "The saved answers are forgotten.", zh: "已清空保存的授权。", tone: "good" };
    },
  },
  {
    name: "tools",
    usage: "[on NAME|off NAME|minimal|default]",
    help: { en: "Show the tools, or turn them on or off", zh: "查看或开关工具" },
    needs: "config",
    words: ["on", "off", "minimal", "default"],
    run(rest, { config, say }) {
      if (rest && !/^((on|off)\s+\S.*|minimal|default)$/is.test(rest)) throw new WrongArguments();
      if (rest) config.setTools(rest.replace(/^\S+/, (word) => word.toLowerCase()));
      const tools = config.listTools();
      const named = (wanted: boolean) =>
        tools.flatMap(({ name, on }) => (on === wanted ? name : [])).join(", ") || say({ en: "none", zh: "无" });
      const [on, off] = [named(true), named(false)];
      return { en: `On: ${on}\nOff: ${off}`, zh: `开启：${on}\n关闭：${off}` };
    },
  },
];

function useMode(mode: ApprovalMode, context: CommandContext, confirmed = false): Outcome {
  const { status, guards } = context.conversation;
  const asks = context.confirmsYolo && !confirmed && !lockedBy(guards.scopes(), "approval");
  if (mode === "yolo" && status.approval !== "yolo" && asks) {
    const declined = context.say({ en: `Approval stays ${status.approval}.`, zh: `审批模式仍为 ${status.approval}。` });
    return { type: "confirm", question: context.say(YOLO_QUESTION), line: "/yolo --force", declined };
  }
  if (status.approval !== "yolo") context.beforeYolo = status.approval;
  guards.setApproval(mode);
  const { en, zh } = MODE_WORDS[mode];
  return { en: `Approval is ${mode}: ${en}.`, zh: `审批模式 ${mode}：${zh}。` };
}

async function presetChoices({ conversation, config, say }: CommandContext<"config">): Promise<Outcome> {
  const untrusted = say({ en: "(not trusted) ", zh: "（未信任）" });
  const choices = (await config.listPresets()).map(({ name, title, file, trusted }) => ({
    line: `/preset ${name}`,
    label: name,
    detail: (trusted ? "" : untrusted) + (title ? say({ zh: title.en, ...title }) : (file ?? "")),
    current: conversation.status.presets.includes(name),
  }));
  return { type: "choices", title: say({ en: "Preset", zh: "预设" }), choices };
}

function savedAnswers({ config, say }: CommandContext<"config">): Words {
  const ignored = say({ en: " (not trusted, so ignored)", zh: "（未信任，已忽略）" });
  const lines = config
    .permissions()
    .map(({ answer, trusted }) => `\n  ${describeAnswer(answer)}${trusted ? "" : ignored}`)
    .join("");
  if (!lines)
    return {
      en: "No answers are saved. At a prompt, a or p saves one.",
      zh: "没有已保存的授权。在询问时按 a 或 p 可保存。",
    };
  return {
    en: `Always allowed (/permissions reset forgets them):${lines}`,
    zh: `总是允许（/permissions reset 可清空）：${lines}`,
  };
}
