// Plugins and MCP servers: their states, and trusting those of the workspace.
import type { ServerStatus } from "#extensions/mcp/servers.ts";
import type { PluginStatus } from "#extensions/plugins/plugins.ts";
import type { Words } from "#text/words.ts";
import {
  type Command,
  type CommandContext,
  loadedExtensions,
  type Outcome,
  oneOf,
  requireIdle,
  shownPath,
} from "./command.ts";
import type { Row } from "./result.ts";

type Context = CommandContext<"extensions">;

const PLUGIN_WORDS = ["trust", "untrust", "reload"] as const;
/** A server that is slower than this is shown as starting. */
const SERVER_WAIT_MS = 3000;

const STATES: Record<PluginStatus["state"] | ServerStatus["state"], Words> = {
  loaded: { en: "loaded", zh: "已加载" },
  untrusted: { en: "not trusted: /plugins trust", zh: "未信任：/plugins trust" },
  broken: { en: "broken", zh: "有错误" },
  idle: { en: "starts at the first call", zh: "首次调用时启动" },
  starting: { en: "starting", zh: "启动中" },
  connected: { en: "connected", zh: "已连接" },
  failed: { en: "failed", zh: "失败" },
  disabled: { en: "disabled", zh: "已停用" },
};

export const PLUGIN_COMMANDS: readonly Command[] = [
  {
    name: "plugins",
    usage: "[trust [CODE]|untrust|reload]",
    help: { en: "Show the plugins, or trust this workspace", zh: "查看插件，或信任此工作区" },
    needs: "extensions",
    whileBusy: true,
    words: PLUGIN_WORDS,
    async run(rest, context) {
      const { say, glyph } = context;
      const code = /^trust\s+(\w+)$/i.exec(rest)?.[1];
      const word = code ? "trust" : rest && oneOf(rest, PLUGIN_WORDS);
      if (word === "trust") return trust(code, context);
      if (word === "untrust") return untrust(context);
      const { plugins } = await loadedExtensions(context, word === "reload");
      const rows = (plugins?.status() ?? []).map(({ name, folder, state, offers, problem }): Row => {
        const heading = `${say(STATES[state])} ${glyph.dot} ${shownPath(folder, context)}`;
        return [name, [heading, offers.join(", "), state !== "untrusted" && problem].filter(Boolean).join("\n")];
      });
      if (rows.length > 0) return { type: "table", rows };
      return {
        en: "There are no plugins. They go in .agent/plugins/, or in plugins/ in the config folder.",
        zh: "没有插件。可放在 .agent/plugins/，或配置目录的 plugins/ 下。",
      };
    },
  },
  {
    name: "mcp",
    usage: "[reload]",
    help: { en: "Show the MCP servers, or restart them", zh: "查看 MCP 服务器，或重新启动" },
    needs: "extensions",
    whileBusy: true,
    words: ["reload"],
    async run(rest, context) {
      const { say, glyph } = context;
      if (rest) oneOf(rest, ["reload"]);
      const { mcp } = await loadedExtensions(context, rest !== "");
      if (rest) await mcp?.ready(AbortSignal.timeout(SERVER_WAIT_MS));
      const rows = (mcp?.status() ?? []).map(({ name, origin, state, tools, error }): Row => {
        const count = say({ en: `${tools} ${tools === 1 ? "tool" : "tools"}`, zh: `${tools} 个工具` });
        const heading = [say(STATES[state]), count, shownPath(origin, context)].join(` ${glyph.dot} `);
        return [name, [heading, error].filter(Boolean).join("\n")];
      });
      if (rows.length > 0) return { type: "table", rows };
      return {
        en: "There are no MCP servers. Name them in mcp.json in the config folder, or in .agent/mcp.json and then /plugins trust.",
        zh: "没有 MCP 服务器。可写在配置目录的 mcp.json，或写在 .agent/mcp.json 后用 /plugins trust。",
      };
    },
  },
];

/** `code` is a digest of the files that were shown, so one that changes while the question is open is not trusted. */
async function trust(code: string | undefined, context: Context): Promise<Outcome> {
  const { extensions, say } = context;
  requireIdle(context);
  const review = await extensions.reviewTrust();
  if (review.lines.length === 0) {
    return {
      en: "There is nothing to trust: this session takes no policy or extension from .agent.",
      zh: "没有需要信任的内容：本会话没有来自 .agent 的策略或扩展。",
    };
  }
  if (code !== review.digest) {
    const question = say({
      en: "Trust these files? What they run can do whatever you can.",
      zh: "信任这些文件吗？它们运行的程序拥有你的全部权限。",
    });
    const declined = say({ en: "Nothing was trusted.", zh: "没有信任任何内容。" });
    return {
      type: "confirm",
      question: [question, ...review.lines].join("\n"),
      line: `/plugins trust ${review.digest}`,
      declined,
    };
  }
  await review.accept();
  return {
    en: "Trusted as they stand. A file that changes must be trusted again.",
    zh: "已按当前内容信任。文件改动后需要重新信任。",
    tone: "good",
  };
}

async function untrust(context: Context): Promise<Outcome> {
  requireIdle(context);
  await context.extensions.untrust();
  return {
    en: "This workspace is not trusted. Its deny, ask and warn rules still count.",
    zh: "已取消对此工作区的信任。它的 deny、ask 和 warn 规则仍然有效。",
    tone: "good",
  };
}
