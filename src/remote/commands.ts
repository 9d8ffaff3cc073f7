// The slash commands of a page, or of any other client of the server.
import type { CommandTable } from "../conversation/commands/table.ts";
import type { Conversation } from "../conversation/conversation.ts";

/**
 * They get none of the optional groups. So they cannot change the model, presets, tools or trust that the server was
 * started with, and they read and write no file past the guards.
 */
export async function remoteCommands(conversation: Conversation): Promise<CommandTable> {
  const { CommandTable } = await import("../conversation/commands/table.ts");
  return new CommandTable(conversation, { groups: [] });
}
