// Slash commands. An editor sends one as the text of a prompt, and shows its result as a message.
import type { AvailableCommand } from "@agentclientprotocol/sdk";
import { asText } from "#conversation/commands/result.ts";
import { CommandTable } from "#conversation/commands/table.ts";
import type { Conversation, Draft } from "#conversation/conversation.ts";
import { printable } from "#text/printable.ts";
import { fenced } from "./markdown.ts";
import type { Outbox } from "./outbox.ts";

export class EditorCommands {
  readonly table: CommandTable;

  constructor(
    private readonly conversation: Conversation,
    private readonly outbox: Outbox,
  ) {
    // The editor decides which session is open.
    this.table = new CommandTable(conversation, { groups: ["model", "config", "workspace", "extensions"] });
  }

  get available(): AvailableCommand[] {
    const commands = this.table.list();
    return commands.map(({ name, help, usage }) => ({
      name,
      description: help,
      input: usage ? { hint: usage } : undefined,
    }));
  }

  /** Gives the message to send, if there is one: the prompt itself when it is no command. */
  async run(prompt: Draft): Promise<Draft | undefined> {
    if (!prompt.text.startsWith("/")) return prompt;
    const result = await this.table.run(prompt.text);
    const text = asText(result);
    if (result.type === "text" || result.type === "error" || result.type === "send") {
      this.outbox.say(text.split("\n").flatMap((line) => line.trim() || []));
    } else if (text) {
      this.outbox.sayMarkdown(fenced(printable(text), result.type === "diff" ? "diff" : ""));
    }
    if (result.type !== "send") return undefined;
    if (!result.steering) return { ...prompt, ...result.draft };
    this.conversation.steer(result.draft.text);
    return undefined;
  }
}
