// What /why and /policy show.
import { isFields } from "#guards/fields.ts";
import type { Rule, Scope } from "#guards/policy/policy.ts";
import { callSummary } from "#text/call-summary.ts";
import type { Words } from "#text/words.ts";
import type { Objection } from "../conversation.ts";
import type { CommandContext, Wording } from "./command.ts";

/** For the guards that are no rule of a policy. */
const GUARD_CURES = new Map<string, Words>(
  Object.entries({
    mode: {
      en: "Answer y, or a or p to save the answer. /approval changes the mode.",
      zh: "回答 y，或用 a、p 保存回答。/approval 可切换审批模式。",
    },
    discipline: {
      en: "The model needs an active goal and a todo in progress, and can set both itself. /preset basic has no such gate.",
      zh: "模型需要有进行中的目标和待办，它可以自行设定。/preset basic 没有这道门。",
    },
    "users-check": {
      en: "Only you can change your goal's check, with /goal.",
      zh: "只有你能用 /goal 修改你设定的检查。",
    },
    "check-required": {
      en: "Give the goal a check: /goal TEXT --check COMMAND.",
      zh: "给目标加上检查：/goal 目标 --check 命令。",
    },
    "sandbox-required": {
      en: "It needs an OS sandbox. /sandbox says how to get one.",
      zh: "它需要系统沙箱。/sandbox 会说明如何启用。",
    },
    sandbox: {
      en: "Answer y to run it outside the sandbox once, or p to save the answer. /sandbox says what it holds back.",
      zh: "回答 y 在沙箱外运行一次，或用 p 保存回答。/sandbox 会说明沙箱的限制。",
    },
    protect: { en: "Start again without that --protect.", zh: "去掉对应的 --protect 后重新启动。" },
  }),
);

const MODELS_OWN = {
  en: "No setting does. The model has to make the call another way.",
  zh: "与设置无关，模型需要换一种方式调用。",
};

export function whyText(objection: Objection, context: CommandContext): string {
  const { tool, args, decision, rule, origin, reason } = objection;
  const call = callSummary(tool, args);
  const source = rule === "mode" ? { en: "the approval mode", zh: "审批模式" } : { en: "cst-ptc", zh: "cst-ptc" };
  const permit = cure(objection, context);
  const lines = [
    decision === "deny"
      ? { en: `Refused: ${call}`, zh: `已拒绝：${call}` }
      : { en: `Asked: ${call}`, zh: `已询问：${call}` },
    { en: `Rule: ${rule}, from ${origin ?? source.en}`, zh: `规则：${rule}，来自 ${origin ?? source.zh}` },
    { en: `Why: ${reason}`, zh: `原因：${reason}` },
    { en: `To permit it: ${permit.en}`, zh: `如何放行：${permit.zh}` },
  ];
  return lines.map(context.say).join("\n");
}

function cure({ rule: id, origin }: Objection, { conversation, config }: CommandContext): Words {
  const source = origin?.replace(/:\d+$/, "");
  const scope = conversation.guards.scopes().find((scope) => scope.origin === source);
  const rule = scope?.policy.rules?.find((rule) => rule.id === id);
  const ofGuard = GUARD_CURES.get(id);
  if (ofGuard) return ofGuard;
  if (source === "Plan mode") {
    return {
      en: "Plan mode changes nothing. /plan off switches to Build.",
      zh: "规划模式不做任何改动。用 /plan off，或按 Tab 切换到构建模式。",
    };
  }
  if (rule?.default) return defaultCure(rule, config ? `${config.setup.folders.config}/policy.yaml` : "policy.yaml");
  if (!origin) return MODELS_OWN;
  if (source === "preset basic") {
    return { en: "Nothing does: this always holds. Do it yourself.", zh: "无法放行：这条规则始终有效。请你自己操作。" };
  }
  if (origin.startsWith("preset ")) return { en: "Choose another preset with /preset.", zh: "用 /preset 换一个预设。" };
  return {
    en: `Change the rule at ${origin}, and start again. No approval mode lifts it.`,
    zh: `修改 ${origin} 处的规则后重新启动。任何审批模式都不能绕过它。`,
  };
}

function defaultCure({ decision }: Rule, policy: string): Words {
  const asks = decision === "ask";
  return {
    en: `It is a default: an allow rule that names the path, command or host lifts it${asks ? ", as does /yolo" : ""}. Add one to ${policy}, and start again.`,
    zh: `这是默认规则：写明该路径、命令或主机的 allow 规则可以放行${asks ? "，/yolo 也可以" : ""}。请加到 ${policy} 后重新启动。`,
  };
}

export function policyParts(context: CommandContext): string[] {
  const { conversation, config, say } = context;
  const opening = say({
    en: "From far to near. The strictest rule wins. A default yields to an allow rule that names the same thing.",
    zh: "由远及近，最严格的规则生效。默认规则可被写明同一对象的 allow 规则放行。",
  });
  const untrusted = (config?.setup.untrusted ?? []).map((file) =>
    say({
      en: `${file} is not trusted, so it only tightens. Review it, then run cst-ptc trust.`,
      zh: `${file} 未被信任，只有收紧的部分生效。审阅后运行 cst-ptc trust。`,
    }),
  );
  const scopes = conversation.guards.scopes().map((scope) => scopeText(scope, context));
  return [opening, ...untrusted, ...scopes.filter(Boolean)];
}

function scopeText(scope: Scope, wording: Wording): string {
  const { say, glyph } = wording;
  const { title, prompt: _prompt, extendsLine: _line, rules = [], ...settings } = scope.policy;
  const given = spelled(settings);
  if (!given && rules.length === 0) return "";
  const line = glyph.rule.repeat(2);
  const head = [`${line} ${scope.origin} ${line}`, title && say({ zh: title.en, ...title }), given];
  return [head.filter(Boolean).join("\n"), ...rules.map((rule) => ruleText(rule, wording))].join("\n\n");
}

function ruleText(rule: Rule, { say, glyph }: Wording): string {
  const { id, decision, default: isDefault, reason, examples: _examples, line: _line, ...selectors } = rule;
  const marks = { allow: glyph.ok, deny: glyph.refused, ask: "?", warn: "!" };
  const head = `${marks[decision]} ${decision} ${id}${isDefault ? say({ en: " (default)", zh: "（默认）" }) : ""}`;
  return [head, reason, `[${spelled(selectors)}]`].filter(Boolean).join("\n");
}

/** A part of a policy, on one line. */
function spelled(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (!isFields(value)) return String(value);
  const given = Object.entries(value).filter(([, part]) => part !== undefined);
  const nested = (part: unknown) => (isFields(part) ? `{ ${spelled(part)} }` : spelled(part));
  return given.map(([name, part]) => `${name}: ${nested(part)}`).join("; ");
}
