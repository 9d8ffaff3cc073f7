import { isMinimal } from "../../config/tools.ts";
import type { Extensions } from "../../extensions/extensions.ts";
import type { CommandContext } from "./command.ts";

/** Throws under the minimal tool set, which has none. */
export async function loadedExtensions({ conversation, look }: CommandContext): Promise<Extensions> {
  const { tuning, extensions } = conversation.config.setup;
  const minimal = {
    en: "The minimal tool set has no extensions. /tools default brings them in.",
    zh: "minimal 工具集不加载扩展。用 /tools default 启用。",
  };
  if (isMinimal(tuning)) throw new Error(look.say(minimal));
  await extensions.load();
  return extensions;
}

/** A reload ends every server and worker, which a running turn may be using. */
export function requireIdle({ conversation, look }: CommandContext): void {
  const busy = {
    en: "That cannot be done during a turn. Wait for it to end, or stop it with Esc.",
    zh: "回合进行中不能这样做。请等它结束，或按 Esc 停止。",
  };
  if (conversation.status.busy) throw new Error(look.say(busy));
}

export async function reloadExtensions(context: CommandContext): Promise<void> {
  const extensions = await loadedExtensions(context);
  requireIdle(context);
  await extensions.reload();
}
