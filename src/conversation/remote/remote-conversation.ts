// A conversation for clients that cannot call back: its status and its prompts travel as events.
// The server puts HTTP around it, and the standalone app uses it as it is.

import type { Approver } from "#agent/dispatch/approver.ts";
import { shownFrom } from "#guards/paths.ts";
import { LogError } from "#log/log.ts";
import { titleEntry } from "#log/tally.ts";
import type { UndoResult } from "#system/undo/undo.ts";
import type { CommandTable } from "../commands/table.ts";
import type { Conversation, ConversationEvent } from "../conversation.ts";
import type { RemoteEvent, SessionChange } from "./backend.ts";
import type { CommandHost } from "./commands.ts";
import { PendingPrompts } from "./pending-prompts.ts";

export class RemoteConversation<Inner extends Conversation = Conversation> {
  readonly conversation: Inner;
  readonly prompts: PendingPrompts;
  readonly #listeners = new Set<(event: RemoteEvent) => void>();
  /** Those that the conversation started with, before any stored session was opened in it. */
  readonly #presets: readonly string[];
  #status = "";

  static async open<Inner extends Conversation>(
    open: (approver: Approver) => Promise<Inner>,
  ): Promise<RemoteConversation<Inner>> {
    const prompts = new PendingPrompts((event) => remote.#publish(event));
    const remote: RemoteConversation<Inner> = new RemoteConversation(await open(prompts), prompts);
    return remote;
  }

  private constructor(conversation: Inner, prompts: PendingPrompts) {
    this.conversation = conversation;
    this.prompts = prompts;
    this.#presets = conversation.config?.setup.presets ?? [];
    conversation.subscribe((event) => this.#hear(event));
  }

  /** `listener` hears what happens from now on, until the function that this gives is called. */
  listen(listener: (event: RemoteEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** All that a new client needs before it listens. */
  snapshot(): RemoteEvent[] {
    const past = this.past();
    return [{ type: "opened", past }, { type: "status", status: this.conversation.status }, ...this.prompts.waiting];
  }

  /** `git clean` can remove the log of an open session, whose status and prompts must still be reachable. */
  past(): RemoteEvent[] {
    try {
      return this.conversation.history.past().filter(isPlain);
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      const text = "This session's log was removed or damaged, so its history cannot be shown. Start a new session.";
      return [{ type: "notice", text }];
    }
  }

  /** All of it, or none. */
  change({ title, approval, planning, check }: SessionChange): void {
    const { status, guards, history, goal } = this.conversation;
    if (title !== undefined) titleEntry(title);
    if (check !== undefined && !status.goal) throw new Error("There is no goal. Send the check with a message.");
    if (approval) guards.setApproval(approval);
    if (title !== undefined) history.rename(title);
    if (planning !== undefined) guards.setPlanning(planning);
    if (check !== undefined) goal.setCheck(check ?? undefined);
  }

  /** Paths are relative to the workspace. */
  async reverse(way: "undo" | "redo", force?: boolean, turn?: number): Promise<UndoResult> {
    const result = await this.conversation.history[way](force, turn);
    const named = (paths: string[]): string[] =>
      paths.map((path) => shownFrom(this.conversation.status.workspace, path));
    if (result.status === "edited") return { ...result, edited: named(result.edited) };
    if (result.status !== "done") return result;
    const { restored, removed, skipped } = result;
    const left = result.left?.map(({ path, why }) => ({
      path: shownFrom(this.conversation.status.workspace, path),
      why,
    }));
    return { ...result, restored: named(restored), removed: named(removed), skipped: named(skipped), left };
  }

  async commands(host: CommandHost): Promise<CommandTable> {
    return (await import("./commands.ts")).remoteCommands(this.conversation, this.#presets, host);
  }

  #hear(event: ConversationEvent): void {
    if (event.type === "opened") this.#publish({ type: "opened", past: event.past.filter(isPlain) });
    else if (event.type !== "status") this.#publish(event);
    if (isPlain(event)) return;
    const { status } = this.conversation;
    const before = this.#status;
    this.#status = JSON.stringify(status);
    if (this.#status !== before) this.#publish({ type: "status", status });
  }

  #publish(event: RemoteEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}

/** The same for a remote client as for a local one. */
function isPlain(event: ConversationEvent): event is Exclude<ConversationEvent, { type: "opened" | "status" }> {
  return event.type !== "opened" && event.type !== "status";
}
