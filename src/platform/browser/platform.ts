// A workspace in a browser as a conversation's platform: a volume in place of a disk, and Web Workers for processes.

import type { Memory } from "#agent/tools/services.ts";
import { TOOL_NAMES } from "#config/tools.ts";
import type { Tuning } from "#config/tuning.ts";
import type { Platform } from "#conversation/platform.ts";
import { scopesOfText } from "#conversation/remote/try-policy.ts";
import { type Entries, parseEntries, setWithinLimit, storedText } from "#extensions/memory/entries.ts";
import { toolsIn, toolsOfKind } from "#guards/builtin-tools.ts";
import { messageOf } from "#guards/errors.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { createChildRunner } from "#runner/child-runner.ts";
import { DEFAULT_LIMITS } from "#runner/program.ts";
import type { TypeChecker } from "#runner/type-checker.ts";
import { createChildChecker } from "#runner/typecheck/child-checker.ts";
import { Workspace } from "#system/files/workspace.ts";
import type { Hints } from "#text/error-codes.ts";
import { type BlobStore, readText } from "./blob-store.ts";
import type { EngineOptions, GuardSettings } from "./engine.ts";
import { fileSystemOf } from "./file-system.ts";
import { reverseLatest, rewindVolume, sessionDiffs, volumeJournal } from "./journal.ts";
import { connectModel, contextWindowOf, EFFORT, PROTOCOL } from "./model.ts";
import { volumeNoteFiles } from "./note-files.ts";
import { linearSearcher } from "./searcher.ts";
import { serial } from "./serial.ts";
import { BrowserSessions } from "./sessions.ts";
import { spawnWorker } from "./spawn-worker.ts";
import { environmentOf, ROOT, Tree } from "./tree.ts";
import type { Volume } from "./volume.ts";

const UNAVAILABLE = [...toolsOfKind("execute", "fetch"), ...toolsIn("local-only")];
const TOOLS = TOOL_NAMES.filter((name) => !UNAVAILABLE.includes(name));

const TUNING: Tuning = {
  tools: TOOLS,
  outside: [],
  attempts: 1,
  shellSeconds: 0,
  typecheck: "changes",
  protocol: PROTOCOL,
  context: { compaction: { auto: true, images: "describe" }, notes: true, environment: true },
  limits: DEFAULT_LIMITS,
};

const IN_SETTINGS = "You can change that in Settings.";
const HINTS: Hints = {
  "api-key": IN_SETTINGS,
  provider: IN_SETTINGS,
  model: IN_SETTINGS,
  address: IN_SETTINGS,
  endpoint: IN_SETTINGS,
  wire: IN_SETTINGS,
  protocol: IN_SETTINGS,
  "max-steps": "Send a message to let it go on.",
};

const MEMORY = "memory.json";
const SETTINGS = "settings.json";
const SETTINGS_VERSION = 1;
/** The first check waits for the compiler to load. */
const CHECK_MS = 15_000;

export interface WorkspaceParts extends Omit<EngineOptions, "guards"> {
  blobs: BlobStore;
  volume: Volume;
  guards(): GuardSettings;
}

/** What the sessions of one open workspace share. */
export class BrowserWorkspace {
  readonly sessions: BrowserSessions;
  readonly #parts: WorkspaceParts;
  readonly #secrets: string[] = [];
  readonly #inOrder = serial();
  #checker: TypeChecker | undefined;

  constructor(parts: WorkspaceParts) {
    this.#parts = parts;
    this.sessions = new BrowserSessions(parts.blobs, parts.volume, this.#secrets);
  }

  /** For one conversation. */
  async platform(): Promise<Platform> {
    const { blobs, volume, provider, guards, workerUrl } = this.#parts;
    const environment = environmentOf(volume.tree);
    const wasmUrl = new URL(this.#parts.wasmUrl, document.baseURI).href;
    const runner = createChildRunner(TUNING.limits, ({ memoryMb }) =>
      spawnWorker(workerUrl, { type: "programs", wasmUrl, memoryMb }),
    );
    const mode = await this.#inOrder(() => rememberedMode(blobs));
    let notice = (_text: string): void => {};
    return {
      workspace: ROOT,
      settings: {
        scopes: this.#scopesNow(),
        untrusted: [],
        presets: [],
        guards: { mode, sandbox: "auto" },
        tuning: TUNING,
      },
      secrets: this.#secrets,
      sessions: this.sessions,
      files: {
        undo: ({ session, force }) => reverseLatest(volume, { session, force, undone: false }),
        redo: ({ session, force }) => reverseLatest(volume, { session, force, undone: true }),
        rewind: (request) => rewindVolume(volume, request),
        diffs: (request) => sessionDiffs(volume, request),
      },
      models: {
        current() {
          const chosen = provider();
          const names = { provider: chosen?.provider ?? "", model: chosen?.model ?? "" };
          return { ...names, effort: EFFORT, contextWindow: chosen && contextWindowOf(chosen) };
        },
        connect: async () => {
          const key = provider()?.key.trim();
          if (key && !this.#secrets.includes(key)) this.#secrets.push(key);
          return connectModel(provider());
        },
      },
      policies: {
        load: async () => ({ scopes: scopesOf(guards()), untrusted: [] }),
        hasChanged: () => true,
        rememberMode: (approval) =>
          void this.#inOrder(() =>
            blobs.write(SETTINGS, JSON.stringify({ version: SETTINGS_VERSION, approval })),
          ).catch((error) => notice(`The mode holds for this session only. ${messageOf(error)}`)),
      },
      tools: TOOLS,
      memory: this.#memory(),
      hints: HINTS,
      noteFiles: (settings, emit) => volumeNoteFiles(volume, settings, emit),
      runtime: async ({ stored }) => {
        const files = fileSystemOf(volume);
        const journal = volumeJournal(volume, stored.id, async () => stored.save?.());
        const { home } = environment.machine;
        return {
          environment,
          workspace: new Workspace({ root: ROOT, home, journal, files, searcher: linearSearcher(files) }),
          newRunner: () => runner,
          newChecker: (sdk) => {
            // Every session has the same tools, so one checker serves them all.
            this.#checker ??= createChildChecker(sdk, () => spawnWorker(workerUrl, { type: "checks" }), CHECK_MS);
            return { ...this.#checker, close() {} };
          },
        };
      },
      observe: (emit) => (event) => {
        // The worker's memory is given back between turns. The next program starts a new one.
        if (event.type === "done") runner.close();
        emit(event);
      },
      onNotice(listener) {
        notice = listener;
      },
    };
  }

  /** Rejects when a session cannot be saved. */
  save(): Promise<void> {
    return this.#inOrder(() => this.sessions.save());
  }

  close(): void {
    this.#checker?.close();
  }

  #scopesNow(): Scope[] {
    try {
      return scopesOf(this.#parts.guards());
    } catch {
      // The history can still be read. Each turn loads the policy first, and says what is wrong with it.
      return [];
    }
  }

  #memory(): Memory {
    const { blobs } = this.#parts;
    const read = async (): Promise<Entries> => parseEntries(await readText(blobs, MEMORY), MEMORY);
    const update = (change: (entries: Entries) => void): Promise<void> =>
      this.#inOrder(async () => {
        const entries = await read();
        change(entries);
        await blobs.write(MEMORY, storedText(entries, ROOT));
      });
    return {
      get: async () => Object.fromEntries(await this.#inOrder(read)),
      set: (key, value) => update((entries) => setWithinLimit(entries, key, value)),
      delete: (key) => update((entries) => entries.delete(key)),
    };
  }
}

/** Throws a `PolicyError`. */
export function scopesOf({ presets, policy }: GuardSettings): Scope[] {
  return scopesOfText(policy, environmentOf(new Tree()), { presets, fallback: "standard" });
}

async function rememberedMode(blobs: BlobStore): Promise<ApprovalMode> {
  const text = await readText(blobs, SETTINGS);
  try {
    return !text || JSON.parse(text).approval === "auto" ? "auto" : "ask";
  } catch {
    return "ask";
  }
}
