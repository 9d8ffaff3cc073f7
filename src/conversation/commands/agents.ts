// The roles, and what this session's subagents did.
import type { Role } from "#extensions/roles/roles.ts";
import type { Entry, TurnStatus } from "#log/entry.ts";
import { callSummary } from "#text/call-summary.ts";
import type { Words } from "#text/words.ts";
import {
  type Command,
  type CommandContext,
  loadedExtensions,
  shownPath,
  type Wording,
  WrongArguments,
} from "./command.ts";
import type { Part } from "./result.ts";

const STOP = /^stop\s+#?(\d+)$/i;

/** All that a remote client gets of `/agents`. */
export const STOP_AGENT: Command = {
  name: "agents",
  usage: "stop N",
  help: { en: "Stop one subagent", zh: "停止一个子 agent" },
  whileBusy: true,
  run: async (rest, context) => stop(rest, context),
};

export const AGENTS: Command = {
  name: "agents",
  usage: "[#N|ROLE|stop N]",
  help: { en: "Show the subagents and their roles", zh: "查看子 agent 及其角色" },
  needs: "extensions",
  whileBusy: true,
  async run(rest, context) {
    const { extensions, say, glyph } = context;
    if (STOP.test(rest)) return stop(rest, context);
    const roles = (await loadedExtensions(context)).roles.list;
    const subagents = await extensions.subagents();
    const role = roles.find(({ name }) => name === rest);
    if (role) return { type: "page", title: role.name, parts: roleParts(role, context) };
    const found = subagents.find(({ id }) => `#${id}` === rest);
    if (found) {
      const text = found.entries.flatMap((entry) => linesOf(entry, context)).join("\n");
      return { type: "page", title: `${rest} ${found.agent} ${glyph.dot} ${found.description}`, parts: [text] };
    }
    if (rest) throw new WrongArguments();
    const choices = [
      ...subagents.toReversed().map(({ id, agent, description, status }) => ({
        line: `/agents #${id}`,
        label: `#${id} ${agent}`,
        detail: `${say(statusWords(status))} ${glyph.dot} ${description}`,
      })),
      ...subagents
        .filter(({ status }) => status === undefined && context.conversation.status.busy)
        .map(({ id, description }) => ({
          line: `/agents stop ${id}`,
          label: say({ en: `Stop #${id}`, zh: `停止 #${id}` }),
          detail: description,
        })),
      ...roles.map(({ name, description }) => ({
        line: `/agents ${name}`,
        label: name,
        detail: `${say({ en: "role", zh: "角色" })} ${glyph.dot} ${description}`,
      })),
    ];
    return { type: "choices", title: say({ en: "Subagents and roles", zh: "子 agent 与角色" }), choices };
  },
};

function stop(rest: string, { conversation, say }: CommandContext): undefined {
  const [, id] = STOP.exec(rest) ?? [];
  if (!id) throw new WrongArguments();
  if (conversation.stopSubagent(Number(id))) return;
  throw new Error(say({ en: `Subagent #${id} is not running.`, zh: `子 agent #${id} 未在运行。` }));
}

function roleParts(role: Role, context: CommandContext): Part[] {
  const { say } = context;
  const facts: [Words, string | undefined][] = [
    [{ en: "From", zh: "来源" }, role.file ? shownPath(role.file, context) : say({ en: "built in", zh: "内置" })],
    [{ en: "Read-only", zh: "只读" }, say(role.readonly ? { en: "yes", zh: "是" } : { en: "no", zh: "否" })],
    [{ en: "Model", zh: "模型" }, role.model],
    [{ en: "Tools", zh: "工具" }, role.tools?.join(", ")],
    [{ en: "Without", zh: "不含" }, role.without?.join(", ")],
    [{ en: "Commands", zh: "命令" }, role.commands?.join(", ")],
    [{ en: "Steps", zh: "步数" }, role.maxSteps?.toString()],
  ];
  const rows = facts.flatMap(([label, text]) => (text ? [[say(label), text] as const] : []));
  return [role.description, rows, role.prompt];
}

function statusWords(status: TurnStatus | undefined): Words {
  if (status === undefined) return { en: "not finished", zh: "未结束" };
  if (status === "interrupted") return { en: "stopped", zh: "已停止" };
  return status === "ok" ? { en: "done", zh: "完成" } : { en: "failed", zh: "失败" };
}

function linesOf(entry: Entry, { glyph, say }: Wording): string[] {
  switch (entry.type) {
    case "user":
      return entry.from ? [] : [`${glyph.pointer} ${entry.text}`, ""];
    case "assistant":
      return entry.text.trim() ? [entry.text.trim(), ""] : [];
    case "program":
      return [`${say({ en: "Program: ", zh: "程序：" })}${entry.description}`, indented(entry.code)];
    case "call": {
      const mark = entry.decision === "deny" ? glyph.refused : entry.ok ? glyph.ok : glyph.failed;
      return [`${mark} ${callSummary(entry.tool, entry.args)}`];
    }
    case "report":
      return [say({ en: "Result:", zh: "结果：" }), indented(entry.text), ""];
    case "done":
      return [[say(statusWords(entry.status)), entry.error].filter(Boolean).join(": ")];
    default:
      return [];
  }
}

function indented(text: string): string {
  return text.trimEnd().replace(/^/gm, "    ");
}
