// What /status, /cost and /goal show.

import type { Goal } from "#log/plan.ts";
import { priceOf } from "#model/providers/price.ts";
import type { Connection } from "#model/providers/provider.ts";
import { costFigure } from "#text/figures.ts";
import type { Words } from "#text/words.ts";
import type { Status } from "../conversation.ts";
import { serverWords } from "../server-words.ts";
import { UNLIMITED_STEPS } from "../session/options.ts";
import type { Command, CommandContext, Wording } from "./command.ts";
import type { Row } from "./result.ts";

const PHASES: Record<Goal["phase"] | "proven", Words> = {
  active: { en: "active", zh: "进行中" },
  paused: { en: "paused", zh: "已暂停" },
  blocked: { en: "blocked", zh: "受阻" },
  complete: { en: "claimed, not proven", zh: "声称完成，未经验证" },
  proven: { en: "proven", zh: "已验证" },
};

const figure = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const STATUS: Command = {
  name: "status",
  help: { en: "Show the session, model and settings", zh: "查看会话、模型与设置" },
  whileBusy: true,
  run: (_rest, context) => ({ type: "table", rows: statusRows(context).filter(([, text]) => text) }),
};

export const COST: Command = {
  name: "cost",
  help: { en: "Show what the session has cost", zh: "查看本会话的费用" },
  whileBusy: true,
  run(_rest, { conversation: { status }, model, say }) {
    const rows: Row[] = [
      [say({ en: "Cost", zh: "费用" }), say(costWords(status))],
      [say({ en: "Tokens", zh: "Token" }), say(usageWords(status))],
    ];
    if (model) rows.push([say({ en: "Price", zh: "价格" }), `${status.model}: ${say(priceWords(model.connection))}`]);
    return { type: "table", rows };
  },
};

function stepLimitWords(most: number): Words {
  if (most >= UNLIMITED_STEPS) return { en: "no limit", zh: "不限步数" };
  return { en: `at most ${most} a turn`, zh: `每回合最多 ${most} 步` };
}

function statusRows({ conversation: { status }, model, workspace, say, glyph }: CommandContext): Row[] {
  const joined = (...parts: string[]) => parts.filter(Boolean).join(` ${glyph.dot} `);
  const effort = say({ en: `effort ${status.effort}`, zh: `推理强度 ${status.effort}` });
  const steps = say(stepLimitWords(status.maxSteps));
  const sandbox = status.sandbox === "none" ? say({ en: "none, rules alone", zh: "无，仅靠规则" }) : status.sandbox;
  const mode = say(status.planning ? { en: "Plan", zh: "规划" } : { en: "Build", zh: "构建" });
  return [
    [say({ en: "Session", zh: "会话" }), joined(status.id, status.title)],
    [say({ en: "Workspace", zh: "工作区" }), status.workspace],
    [say({ en: "Provider", zh: "服务商" }), joined(status.provider, model?.connection.base ?? "")],
    [say({ en: "Model", zh: "模型" }), joined(status.model, effort, status.protocol)],
    [say({ en: "Preset", zh: "预设" }), joined(status.presets.join("+"), mode)],
    [say({ en: "Approval", zh: "审批" }), status.approval],
    [say({ en: "Sandbox", zh: "沙箱" }), sandbox ?? (workspace ? say({ en: "not known yet", zh: "检测中" }) : "")],
    [say({ en: "Servers", zh: "服务" }), joined(...(status.servers ?? []).map((server) => say(serverWords(server))))],
    [say({ en: "Steps", zh: "步数" }), steps],
    [say({ en: "Context", zh: "上下文" }), say(contextWords(status))],
    [say({ en: "Tokens", zh: "Token" }), say(usageWords(status))],
  ];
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

function costWords({ usage }: Status): Words {
  const sum = costFigure(usage);
  if (!sum) return usage.input > 0 ? { en: "unknown", zh: "未知" } : { en: "nothing counted yet", zh: "尚无记录" };
  if (!usage.costPartial) return { en: sum, zh: sum };
  return { en: `${sum} (some requests had no known price)`, zh: `${sum}（部分请求价格未知）` };
}

function priceWords(connection: Connection): Words {
  const price = priceOf(connection);
  if (!price)
    return {
      en: "unknown. Set the provider's price in settings.json.",
      zh: "未知。请在 settings.json 中设置该服务商的 price。",
    };
  const { input, cachedInput = input, output, tiers: [tier] = [] } = price;
  return {
    en: `$${input} in, $${cachedInput} cached, $${output} out, per million tokens${tier ? `; more above ${figure(tier.above)} in one request` : ""}`,
    zh: `每百万 token 输入 $${input}，缓存 $${cachedInput}，输出 $${output}${tier ? `；单次请求超过 ${figure(tier.above)} 时更高` : ""}`,
  };
}

export function goalRows({ objective, phase, proven, reason, check, checkBy }: Goal, { say }: Wording): Row[] {
  const owner =
    checkBy === "user" ? { en: " (yours)", zh: "（你设定的）" } : { en: " (the model's)", zh: "（模型设定的）" };
  return [
    [say({ en: "Goal", zh: "目标" }), objective],
    [say({ en: "State", zh: "状态" }), [say(PHASES[proven ? "proven" : phase]), reason].filter(Boolean).join(": ")],
    [say({ en: "Check", zh: "检查" }), check ? check + say(owner) : say({ en: "none", zh: "无" })],
  ];
}
