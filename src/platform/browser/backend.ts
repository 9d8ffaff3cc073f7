// The sessions of one open workspace, as the page's `Backend`.
import type { CommandTable } from "#conversation/commands/table.ts";
import type { Conversation, ConversationOptions, Draft } from "#conversation/conversation.ts";
import { openConversation } from "#conversation/open-conversation.ts";
import type { Backend, RemoteEvent } from "#conversation/remote/backend.ts";
import { RemoteConversation } from "#conversation/remote/remote-conversation.ts";
import { tryPolicy } from "#conversation/remote/try-policy.ts";
import { MOST_IMAGES } from "#log/entry.ts";
import { BrowserWorkspace, type WorkspaceParts } from "./platform.ts";
import { noSuchSession } from "./sessions.ts";
import { environmentOf } from "./tree.ts";

export interface PageBackend extends Backend {
  /** Rejects, and stays open, when a session cannot be saved. */
  close(): Promise<void>;
}

export function pageBackend(parts: WorkspaceParts): PageBackend {
  const workspace = new BrowserWorkspace(parts);
  const sessions = new Map<string, Promise<RemoteConversation>>();
  let closed = false;

  function open(options: ConversationOptions): Promise<RemoteConversation> {
    return RemoteConversation.open(async (approver) =>
      openConversation(await workspace.platform(), { ...options, approver }),
    );
  }

  function requireOpen(): void {
    if (closed) throw new Error("This workspace is closed. Open it again to go on.");
  }

  async function session(id: string): Promise<RemoteConversation> {
    requireOpen();
    const opening = sessions.get(id) ?? open({ resume: { id } });
    sessions.set(id, opening);
    opening.catch(() => sessions.get(id) === opening && sessions.delete(id));
    return opening;
  }

  async function opened(): Promise<RemoteConversation[]> {
    const outcomes = await Promise.allSettled(sessions.values());
    return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  }

  async function remove(id: string, opening: Promise<RemoteConversation> | undefined): Promise<void> {
    const remote = await opening?.catch(() => undefined);
    await remote?.conversation.stop();
    remote?.conversation.close();
    await workspace.sessions.delete(id);
  }

  async function commandsOf(id: string): Promise<CommandTable> {
    const { browserCommands } = await import("./commands.ts");
    const conversationOf = async (id: string): Promise<Conversation> => (await session(id)).conversation;
    const own = browserCommands(async () => conversationOf(await createSession()));
    return (await session(id)).commands({ createSession, own });
  }

  async function createSession(): Promise<string> {
    requireOpen();
    const remote = await open({ storedAtOnce: true });
    const { id } = remote.conversation.status;
    await workspace.save().catch((error) => {
      remote.conversation.close();
      throw error;
    });
    sessions.set(id, Promise.resolve(remote));
    return id;
  }

  return {
    async listSessions() {
      const open = new Map((await opened()).map((remote) => [remote.conversation.status.id, remote]));
      return (await workspace.sessions.list()).map((summary) => {
        const remote = open.get(summary.id);
        return {
          ...summary,
          busy: remote?.conversation.status.busy ?? false,
          asking: !!remote?.prompts.waiting.length,
        };
      });
    },
    createSession,
    async deleteSession(id) {
      requireOpen();
      const deleted = remove(id, sessions.get(id));
      // Keeps the session from being opened again while it is being deleted.
      const gone = deleted.then(() => Promise.reject(noSuchSession()));
      sessions.set(id, gone);
      await gone.catch(() => sessions.delete(id));
      await deleted;
    },
    async changeSession(id, change) {
      (await session(id)).change(change);
      await workspace.save();
    },
    async follow(id, listener, signal) {
      const remote = await session(id);
      if (signal.aborted) return;
      for (const event of remote.snapshot()) listener(event);
      const stop = remote.listen((event) => notify(listener, event));
      if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
      stop();
    },
    send: async (id, draft) => (await session(id)).conversation.send(sendable(draft)),
    steer: async (id, text) => (await session(id)).conversation.steer(sendable({ text }).text),
    cancel: async (id) => (await session(id)).conversation.cancel(),
    approve: async (id, prompt, approval) => (await session(id)).prompts.giveApproval(prompt, approval),
    answer: async (id, prompt, text) => (await session(id)).prompts.giveAnswer(prompt, text),
    undo: async (id, force, turn) => (await session(id)).reverse("undo", force, turn),
    redo: async (id, force, turn) => (await session(id)).reverse("redo", force, turn),
    listCommands: async (id) => (await commandsOf(id)).list(),
    runCommand: async (id, line) => (await commandsOf(id)).run(line),
    tryPolicy: async (request) => tryPolicy(request, environmentOf(parts.volume.tree)),
    async close() {
      // Saved before anything is stopped, so that the turns keep running if storage is full.
      await workspace.save();
      closed = true;
      const conversations = (await opened()).map(({ conversation }) => conversation);
      await Promise.all(conversations.map((conversation) => conversation.stop()));
      await workspace.save().catch((error) => {
        closed = false;
        throw error;
      });
      for (const conversation of conversations) conversation.close();
      workspace.close();
    },
  };
}

function notify(listener: (event: RemoteEvent) => void, event: RemoteEvent): void {
  try {
    listener(event);
  } catch (error) {
    // A fault in the view must not end the turn.
    reportError(error);
  }
}

function sendable(draft: Draft): Draft {
  const { text, images = [], check } = draft;
  if (!text.trim() && images.length === 0) throw new Error("The message is empty. Write something first.");
  if (images.length > MOST_IMAGES) throw new Error(`A message takes ${MOST_IMAGES} images. Send the rest in another.`);
  if (check) throw new Error("A check is a command, and none can run in a browser. Send the message without it.");
  return draft;
}
