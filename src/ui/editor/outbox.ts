// All that one session sends to the editor, in order, although some of it is read from disk first.
import type { AgentContext, ClientCapabilities, SessionUpdate } from "@agentclientprotocol/sdk";
import { prose } from "./markdown.ts";

export interface Editor {
  client: AgentContext;
  capabilities: ClientCapabilities;
}

export class Outbox {
  readonly editor: Editor;
  sessionId = "";
  #sent: Promise<unknown> = Promise.resolve();
  #messageId = "";
  #speaker = "";

  constructor(editor: Editor) {
    this.editor = editor;
  }

  send(update: SessionUpdate | Promise<SessionUpdate>): void {
    const notify = async () =>
      this.editor.client.notify("session/update", { sessionId: this.sessionId, update: await update });
    // A send fails only once the editor has gone, and that ends the session.
    this.#sent = this.#sent.then(notify).catch(() => {});
  }

  /** Goes on with the message that this speaker has begun. */
  stream(speaker: "user_message" | "agent_message" | "agent_thought", text: string): void {
    if (speaker !== this.#speaker) this.#messageId = crypto.randomUUID();
    this.#speaker = speaker;
    this.send({ sessionUpdate: `${speaker}_chunk`, content: { type: "text", text }, messageId: this.#messageId });
  }

  endMessage(): void {
    this.#speaker = "";
  }

  /** The host's own words. The blank lines are for editors that join one message to the next. */
  say(lines: readonly string[]): void {
    if (lines.length > 0) this.sayMarkdown(lines.map(prose).join("\n\n"));
  }

  sayMarkdown(text: string): void {
    this.endMessage();
    this.stream("agent_message", `\n\n${text}\n\n`);
    this.endMessage();
  }

  async flushed(): Promise<void> {
    await this.#sent;
  }
}
