// Plugins and MCP servers: how they stand, and the trust that a workspace's need.
import { isMinimal } from "../../config/tools.ts";
import { updateTrust } from "../../config/trust.ts";
import type { ServerStatus } from "../../extensions/mcp/servers.ts";
import type { PluginStatus } from "../../extensions/plugins/plugins.ts";
import type { Words } from "../look.ts";
import { oneOf } from "./arguments.ts";
import { columns } from "./columns.ts";
import type { CommandContext, SlashCommand } from "./command.ts";
import { shownPath } from "./files.ts";
import { loadedExtensions, reloadExtensions, requireIdle } from "./reload.ts";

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

export const PLUGIN_COMMANDS: readonly SlashCommand[] = [
  {
    name: "plugins",
    usage: `[${PLUGIN_WORDS.join("|")}]`,
    help: { en: "Show the plugins, or trust this workspace", zh: "查看插件，或信任此工作区" },
    whileBusy: true,
    words: PLUGIN_WORDS,
    async run(rest, context) {
      const word = rest && oneOf(rest, PLUGIN_WORDS);
      if (word === "trust") return trust(context);
      if (word === "untrust") return untrust(context);
      if (word === "reload") await reloadExtensions(context);
      const { plugins } = await loadedExtensions(context);
      context.screen.note(pluginsText(plugins?.status() ?? [], context));
    },
  },
  {
    name: "mcp",
    usage: "[reload]",
    help: { en: "Show the MCP servers, or restart them", zh: "查看 MCP 服务器，或重新启动" },
    whileBusy: true,
    words: ["reload"],
    async run(rest, context) {
      if (rest && oneOf(rest, ["reload"])) await reloadExtensions(context);
      const { mcp } = await loadedExtensions(context);
      if (rest) await mcp?.ready(AbortSignal.timeout(SERVER_WAIT_MS));
      context.screen.note(serversText(mcp?.status() ?? [], context));
    },
  },
];

function pluginsText(plugins: readonly PluginStatus[], context: CommandContext): string {
  const { say, glyph } = context.look;
  const none = {
    en: "There are no plugins. They go in .agent/plugins/, or in plugins/ in the config folder.",
    zh: "没有插件。可放在 .agent/plugins/，或配置目录的 plugins/ 下。",
  };
  const rows = plugins.map(({ name, folder, state, offers, problem }): [string, string] => {
    const heading = `${say(STATES[state])} ${glyph.dot} ${shownPath(folder, context)}`;
    return [name, [heading, offers.join(", "), state !== "untrusted" && problem].filter(Boolean).join("\n")];
  });
  return columns(rows) || say(none);
}

function serversText(servers: readonly ServerStatus[], context: CommandContext): string {
  const { say, glyph } = context.look;
  const none = {
    en: "There are no MCP servers. Name them in mcp.json in the config folder, or in .agent/mcp.json and then /plugins trust.",
    zh: "没有 MCP 服务器。可写在配置目录的 mcp.json，或写在 .agent/mcp.json 后用 /plugins trust。",
  };
  const rows = servers.map(({ name, origin, state, tools, error }): [string, string] => {
    const count = say({ en: `${tools} ${tools === 1 ? "tool" : "tools"}`, zh: `${tools} 个工具` });
    const heading = [say(STATES[state]), count, shownPath(origin, context)].join(` ${glyph.dot} `);
    return [name, [heading, error].filter(Boolean).join("\n")];
  });
  return columns(rows) || say(none);
}

/** What is recorded is what was shown, so a file that changes while the question is open is not trusted. */
async function trust(context: CommandContext): Promise<void> {
  const { conversation, dialogs, screen, look } = context;
  const { folders, extensions } = conversation.config.setup;
  requireIdle(context);
  const { reviewTrust } = await import("../../config/trust-review.ts");
  const reviews = extensions.place.holders
    .map((holder) => ({ holder, ...reviewTrust(folders, holder) }))
    .filter(({ lines }) => lines.length > 0);
  const nothing = {
    en: "There is nothing to trust: this session takes no policy or extension from .agent.",
    zh: "没有需要信任的内容：本会话没有来自 .agent 的策略或扩展。",
  };
  if (reviews.length === 0) return screen.note(look.say(nothing));
  const question = look.say({
    en: "Trust these files? What they run can do whatever you can.",
    zh: "信任这些文件吗？它们运行的程序拥有你的全部权限。",
  });
  const listing = reviews.flatMap(({ holder, lines }) => ["", holder, ...lines.map((line) => `  ${line}`)]);
  if (!(await dialogs.confirm([question, ...listing].join("\n")))) {
    return screen.note(look.say({ en: "Nothing was trusted.", zh: "没有信任任何内容。" }));
  }
  for (const { holder, trusted } of reviews) updateTrust(folders.config, holder, () => trusted);
  await applyTrust(context);
  const done = {
    en: "Trusted as they stand. A file that changes must be trusted again.",
    zh: "已按当前内容信任。文件改动后需要重新信任。",
  };
  screen.note(look.say(done), "good");
}

async function untrust(context: CommandContext): Promise<void> {
  const { folders, extensions } = context.conversation.config.setup;
  requireIdle(context);
  for (const holder of new Set([folders.workspace, ...extensions.place.holders])) {
    updateTrust(folders.config, holder, () => undefined);
  }
  await applyTrust(context);
  const done = {
    en: "This workspace is not trusted. Its deny, ask and warn rules still count.",
    zh: "已取消对此工作区的信任。它的 deny、ask 和 warn 规则仍然有效。",
  };
  context.screen.note(context.look.say(done), "good");
}

/** Trust covers policies too, and choosing the same presets reads those anew. */
async function applyTrust({ conversation }: CommandContext): Promise<void> {
  const { tuning, extensions, presets } = conversation.config.setup;
  if (!isMinimal(tuning)) await extensions.reload();
  await conversation.config.setPresets(presets);
}
