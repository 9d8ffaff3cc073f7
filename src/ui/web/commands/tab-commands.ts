// The commands that move between sessions. On the page each session has a tab, so the page runs them itself.
import type { CommandListing, CommandResult } from "#conversation/commands/result.ts";
import type { TabStore } from "../state/tab-store.ts";

export const TAB_COMMANDS: readonly CommandListing[] = [
  { name: "clear", help: "Start a new session", whileBusy: true },
  { name: "resume", usage: "[ID]", help: "Go on with another session", whileBusy: true },
];

/** Undefined for any other line. */
export async function runTabCommand(line: string, store: TabStore): Promise<CommandResult | undefined> {
  if (/^\/(clear|new)$/i.test(line.trim())) {
    await store.create();
    return { type: "none" };
  }
  const [whole, id] = /^\/(?:resume|session)(?:\s+(\S+))?$/i.exec(line.trim()) ?? [];
  if (!whole) return undefined;
  await store.refresh();
  const sessions = store.sessions.value.filter((session) => session.id.startsWith(id ?? ""));
  const [first] = sessions;
  if (!first)
    return {
      type: "error",
      text: id ? `No session's id starts with ${id}. /resume lists them.` : "There are no sessions yet.",
    };
  if (id && sessions.length === 1) {
    store.open(first.id);
    return { type: "none" };
  }
  const current = store.active.value?.id;
  const choices = sessions.map(({ id, title }) => ({
    line: `/resume ${id}`,
    label: title || id,
    current: id === current,
  }));
  return { type: "choices", title: "Sessions", choices };
}
