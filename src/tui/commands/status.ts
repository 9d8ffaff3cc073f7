// What /status, /goal and /todo show.
import type { Todo } from "../../../guards/state.ts";
import type { Status } from "../../conversation/conversation.ts";
import type { Goal } from "../../session/plan.ts";
import type { Look, Words } from "../look.ts";
import { columns } from "./columns.ts";
import type { CommandContext } from "./command.ts";

const PHASES: Record<Goal["phase"] | "proven", Words> = {
  active: { en: "active", zh: "进行中" },
  paused: { en: "paused", zh: "已暂停" },
  blocked: { en: "blocked", zh: "受阻" },
  complete: { en: "claimed, not proven", zh: "声称完成，未经验证" },
  proven: { en: "proven", zh: "已验证" },
};

const figure = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export function statusText({ conversation, look }: CommandContext): string {
  const {
    status,
    model: { connection },
  } = conversation;
  const { say } = look;
  const joined = (...parts: string[]) => parts.filter(Boolean).join(` ${look.glyph.dot} `);
  const effort = say({ en: `effort ${status.effort}`, zh: `推理强度 ${status.effort}` });
  const steps = say({ en: `at most ${status.maxSteps} a turn`, zh: `每回合最多 ${status.maxSteps} 步` });
  const sandbox = status.sandbox === "none" ? say({ en: "none, rules alone", zh: "无，仅靠规则" }) : status.sandbox;
  const mode = say(status.planning ? { en: "Plan", zh: "规划" } : { en: "Build", zh: "构建" });
  return columns([
    [say({ en: "Session", zh: "会话" }), joined(status.id, status.title)],
    [say({ en: "Workspace", zh: "工作区" }), status.workspace],
    [say({ en: "Provider", zh: "服务商" }), joined(status.provider, connection.base)],
    [say({ en: "Model", zh: "模型" }), joined(status.model, effort, status.protocol)],
    [say({ en: "Preset", zh: "预设" }), joined(status.presets.join("+"), mode)],
    [say({ en: "Approval", zh: "审批" }), status.approval],
    [say({ en: "Sandbox", zh: "沙箱" }), sandbox ?? say({ en: "not known yet", zh: "检测中" })],
    [say({ en: "Steps", zh: "步数" }), steps],
    [say({ en: "Context", zh: "上下文" }), say(contextWords(status))],
    [say({ en: "Tokens", zh: "Token" }), say(usageWords(status))],
  ]);
}

function contextWords({ context: { used, window } }: Status): Words {
  if (!window) return { en: `${figure(used)} tokens; the limit is unknown`, zh: `${figure(used)} token，上限未知` };
  const share = Math.round((100 * used) / window);
  return {
    en: `${figure(used)} of ${figure(window)} tokens (${share}%)`,
    zh: `${figure(used)} / ${figure(window)} token（${share}%）`,
  };
}

function usageWords({ usage: { input, cachedInput, output, cacheUnknown } }: Status): Words {
  const known = input > 0 && !cacheUnknown;
  const share = Math.round((100 * cachedInput) / input);
  return {
    en: `${figure(input)} in${known ? ` (${share}% cached)` : ""}, ${figure(output)} out`,
    zh: `输入 ${figure(input)}${known ? `（缓存命中 ${share}%）` : ""}，输出 ${figure(output)}`,
  };
}

export function goalText({ objective, phase, proven, reason, check, checkBy }: Goal, { say }: Look): string {
  const owner =
    checkBy === "user" ? { en: " (yours)", zh: "（你设定的）" } : { en: " (the model's)", zh: "（模型设定的）" };
  return columns([
    [say({ en: "Goal", zh: "目标" }), objective],
    [say({ en: "State", zh: "状态" }), [say(PHASES[proven ? "proven" : phase]), reason].filter(Boolean).join(": ")],
    [say({ en: "Check", zh: "检查" }), check ? check + say(owner) : say({ en: "none", zh: "无" })],
  ]);
}

export function todoText(todos: readonly Todo[], { glyph }: Look): string {
  const marks = { pending: glyph.pending, in_progress: glyph.active, completed: glyph.ok };
  return todos.map(({ status, content }) => `${marks[status]} ${content}`).join("\n");
}
