// All that is sent to the editor: errors, and a session's updates, in order although some are read from disk first.
import { type AgentContext, type ClientCapabilities, RequestError, type SessionUpdate } from "@agentclientprotocol/sdk";
import { prose } from "./markdown.ts";

export interface Editor {
  client: AgentContext;
  capabilities: ClientCapabilities;
}

export class Outbox {
  sessionId = "";
  #sent: Promise<unknown> = Promise.resolve();
  #messageId = "";
  #speaker = "";

  constructor(readonly editor: Editor) {}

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

  /** A message from cst-ptc itself, not from the model. The blank lines are for editors that join one message to the next. */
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

const CODES = { invalid: -32602, failed: -32603, auth: -32000, missing: -32002 };

/** The SDK's own errors keep the cause in `data`, which not every editor shows. */
export function failure(kind: keyof typeof CODES, message: string): RequestError {
  return new RequestError(CODES[kind], message);
}
