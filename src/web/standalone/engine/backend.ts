// The sessions of one open workspace.
import type { ApprovalMode } from "../../../../guards/mode.ts";
import type { Draft } from "../../../conversation/conversation.ts";
import type { Backend } from "../../../remote/backend.ts";
import { tryPolicy } from "../../../remote/try-policy.ts";
import { createChildChecker } from "../../../sandbox/typecheck/child-checker.ts";
import { MOST_IMAGES } from "../../../session/entry.ts";
import { PageConversation, type Surroundings } from "./conversation.ts";
import { deleteStored, storedSummaries, VaultStore } from "./log-store.ts";
import { vaultMemory } from "./memory.ts";
import { EXACT_SDK } from "./sdk.ts";
import { spawnWorker } from "./spawn-worker.ts";
import { territoryOf } from "./tree.ts";
import { readText, type Vault } from "./vault.ts";

const SETTINGS = "settings.json";
const SETTINGS_VERSION = 1;
/** The first check waits for the compiler to load. */
const CHECK_MS = 15_000;
const SESSION_ID = /^[\da-f]{12}$/;

export interface PageBackend extends Backend {
  /** Rejects, and stays open, when a session cannot be saved. */
  close(): Promise<void>;
}

export function pageBackend(given: Omit<Surroundings, "checker" | "memory">): PageBackend {
  const { vault, volume, workerUrl } = given;
  const checker = createChildChecker(EXACT_SDK, () => spawnWorker(workerUrl, { type: "checks" }), CHECK_MS);
  const around = { ...given, checker, memory: vaultMemory(vault) };
  const held = new Map<string, Promise<PageConversation>>();
  let closed = false;

  async function open(id: string, isNew: boolean): Promise<PageConversation> {
    const keys: string[] = [];
    const store = SESSION_ID.test(id) ? await VaultStore.open(around, id, keys) : undefined;
    if (!store || (store.past.length === 0 && !isNew)) throw noSuchSession();
    const conversation = new PageConversation(around, store, keys, await rememberedMode(vault));
    if (isNew) await conversation.save().catch((error) => discard(conversation, error));
    return conversation;
  }

  async function session(id: string, isNew = false): Promise<PageConversation> {
    if (closed) throw new Error("This workspace is closed. Open it again to go on.");
    const opening = held.get(id) ?? open(id, isNew);
    held.set(id, opening);
    opening.catch(() => held.get(id) === opening && held.delete(id));
    return opening;
  }

  async function opened(): Promise<PageConversation[]> {
    const outcomes = await Promise.allSettled(held.values());
    return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  }

  return {
    async listSessions() {
      const stored = await storedSummaries(vault, (id) => !held.has(id));
      const idle = stored.map((summary) => ({ ...summary, busy: false, asking: false }));
      const all = [...idle, ...(await opened()).map(({ listing }) => listing)];
      const distinct = new Map(all.map((listing) => [listing.id, listing]));
      return [...distinct.values()].sort((a, b) => b.time.localeCompare(a.time));
    },
    async createSession() {
      const id = crypto.getRandomValues(new Uint8Array(6)).toHex();
      await session(id, true);
      return id;
    },
    async deleteSession(id) {
      if (closed || !SESSION_ID.test(id)) throw noSuchSession();
      const ending = async (opening: Promise<PageConversation> | undefined): Promise<void> => {
        const conversation = await opening?.catch(() => undefined);
        await conversation?.stop();
        conversation?.close();
        await conversation?.save().catch(() => {});
        await deleteStored(around, id);
      };
      const deleted = ending(held.get(id));
      // Meanwhile nobody opens it anew.
      const gone = deleted.then(() => Promise.reject(noSuchSession()));
      held.set(id, gone);
      await gone.catch(() => held.delete(id));
      await deleted;
    },
    async changeSession(id, change) {
      await (await session(id)).change(change);
      // yolo is never remembered: it holds until the page is closed.
      if (change.approval && change.approval !== "yolo")
        await vault.write(SETTINGS, JSON.stringify({ version: SETTINGS_VERSION, approval: change.approval }));
    },
    follow: async (id, listener, signal) => (await session(id)).follow(listener, signal),
    send: async (id, draft) => (await session(id)).send(sendable(draft)),
    steer: async (id, text) => (await session(id)).agenda.steer(sendable({ text }).text),
    cancel: async (id) => (await session(id)).agenda.cancel(),
    approve: async (id, prompt, approval) => (await session(id)).desk.giveApproval(prompt, approval),
    answer: async (id, prompt, text) => (await session(id)).desk.giveAnswer(prompt, text),
    undo: async (id, force) => (await session(id)).reverse(false, force),
    redo: async (id, force) => (await session(id)).reverse(true, force),
    listCommands: async () => [],
    runCommand: async (_id, text) => ({ type: "send", draft: { text } }),
    tryPolicy: async (request) => tryPolicy(request, territoryOf(volume.tree)),
    async close() {
      closed = true;
      const conversations = await opened();
      try {
        await Promise.all(conversations.map((conversation) => conversation.stop()));
        await Promise.all(conversations.map((conversation) => conversation.save()));
      } catch (error) {
        closed = false;
        throw error;
      }
      for (const conversation of conversations) conversation.close();
      checker.close();
    },
  };
}

function discard(conversation: PageConversation, error: unknown): never {
  conversation.close();
  throw error;
}

function noSuchSession(): Error {
  return new Error("This workspace has no such session. It may have been deleted: choose another, or start one.");
}

function sendable(draft: Draft): Draft {
  const { text, images = [], check } = draft;
  if (!text.trim() && images.length === 0) throw new Error("The message is empty. Write something first.");
  if (images.length > MOST_IMAGES) throw new Error(`A message takes ${MOST_IMAGES} images. Send the rest in another.`);
  if (check) throw new Error("A check is a command, and none can run in a browser. Send the message without it.");
  return draft;
}

async function rememberedMode(vault: Vault): Promise<ApprovalMode> {
  const text = await readText(vault, SETTINGS);
  try {
    return !text || JSON.parse(text).approval === "auto" ? "auto" : "ask";
  } catch {
    return "ask";
  }
}
