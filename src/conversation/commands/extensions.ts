// What the commands about skills, plugins, servers and roles share.
import type { Extensions } from "#extensions/extensions.ts";
import type { CommandContext } from "./command.ts";

/** Throws under the minimal tool set, which has none. */
export async function loadedExtensions(context: CommandContext<"extensions">, reload = false): Promise<Extensions> {
  const extensions = context.extensions.current;
  const minimal = {
    en: "The minimal tool set has no extensions. /tools default brings them in.",
    zh: "minimal 工具集不加载扩展。用 /tools default 启用。",
  };
  if (!extensions) throw new Error(context.say(minimal));
  await extensions.load();
  if (reload) requireIdle(context);
  if (reload) await extensions.reload();
  return extensions;
}

/** A reload ends every server and worker, which a running turn may be using. */
export function requireIdle({ conversation, say }: CommandContext): void {
  const busy = {
    en: "That cannot be done during a turn. Wait for it to end, or stop it with Esc.",
    zh: "回合进行中不能这样做。请等它结束，或按 Esc 停止。",
  };
  if (conversation.status.busy) throw new Error(say(busy));
}
