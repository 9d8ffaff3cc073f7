import "#agent/tools/no-eval.ts";
import { messageOf } from "#guards/errors.ts";
import { pageBackend } from "./backend.ts";
import { type BlobStore, inside, memoryBlobs, originBlobs, readText } from "./blob-store.ts";
import type { WorkspaceListing } from "./engine.ts";
import { type Engine, type EngineOptions, type OpenWorkspace, SCRATCH } from "./engine.ts";
import { scopesOf } from "./platform.ts";
import { userFiles } from "./user-files.ts";
import { Volume } from "./volume.ts";

/** Holds a folder for each stored workspace, with a `workspace.json` in it. */
const WORKSPACES = "cst-ptc";
const VERSION = 1;
const LONGEST_NAME = 100;
/** A page that was just reloaded or closed takes a moment to let go of its locks. */
const LOCK_WAIT_MS = 1500;

export function createEngine(options: EngineOptions): Engine {
  const scratch = memoryBlobs();
  const held = new Set<string>();

  /** Reserves a workspace for this page. Returns the function that releases it. */
  async function hold(id: string): Promise<() => Promise<void>> {
    if (!isSecureContext) throw new Error("The app cannot run over plain HTTP. Open it over HTTPS, or on localhost.");
    if (held.has(id)) throw new Error("This workspace is open. Close it first.");
    held.add(id);
    try {
      const unlock = id === SCRATCH ? undefined : await lock(`${WORKSPACES}/${id}`);
      return async () => {
        await unlock?.();
        held.delete(id);
      };
    } catch (error) {
      held.delete(id);
      throw error;
    }
  }

  async function blobsOf(id: string): Promise<BlobStore> {
    if (id === SCRATCH) return scratch;
    const blobs = await originBlobs();
    await requireListing(blobs, id);
    return inside(blobs, `${WORKSPACES}/${id}`);
  }

  async function openWorkspace(id: string): Promise<OpenWorkspace> {
    const release = await hold(id);
    try {
      const blobs = await blobsOf(id);
      const volume = await Volume.open(blobs);
      const backend = pageBackend({ ...options, blobs, volume, guards: () => options.guards(id) });
      let closed = false;
      const close = async (): Promise<void> => {
        if (closed) return;
        // If a session cannot be saved, the workspace stays open and nothing is lost.
        await backend.close();
        closed = true;
        await volume.close();
        await release();
      };
      return { backend, files: userFiles(volume), close };
    } catch (error) {
      await release();
      throw error;
    }
  }

  return {
    openWorkspace,
    listWorkspaces: () => originBlobs().then(listWorkspaces, () => []),
    createWorkspace: async (name) =>
      saveListing(await originBlobs(), { id: crypto.randomUUID(), name, created: new Date().toISOString() }),
    async renameWorkspace(id, name) {
      const blobs = await originBlobs();
      await saveListing(blobs, { ...(await requireListing(blobs, id)), name });
    },
    async deleteWorkspace(id) {
      const release = await hold(id);
      try {
        const blobs = await originBlobs();
        await requireListing(blobs, id);
        await blobs.remove(`${WORKSPACES}/${id}`);
      } finally {
        await release();
      }
    },
    checkGuards(settings) {
      try {
        scopesOf(settings);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  };
}

/** Takes a lock that all tabs share. Returns the function that releases it. */
function lock(name: string): Promise<() => Promise<void>> {
  return new Promise((resolve, reject) => {
    const ended = navigator.locks.request(name, { signal: AbortSignal.timeout(LOCK_WAIT_MS) }, () => {
      const { promise, resolve: end } = Promise.withResolvers<void>();
      resolve(async () => {
        end();
        await ended;
      });
      return promise;
    });
    ended.catch(() => reject(new Error("This workspace is open in another tab. Close it there, or choose another.")));
  });
}

async function listWorkspaces(blobs: BlobStore): Promise<WorkspaceListing[]> {
  const listings = await Promise.all((await blobs.list(WORKSPACES)).map((id) => readListing(blobs, id)));
  return listings.filter((listing) => listing !== undefined).sort((a, b) => a.created.localeCompare(b.created));
}

async function requireListing(blobs: BlobStore, id: string): Promise<WorkspaceListing> {
  const listing = await readListing(blobs, id);
  if (listing) return listing;
  throw new Error("There is no such workspace in this browser. It may have been deleted: choose another.");
}

async function saveListing(blobs: BlobStore, given: WorkspaceListing): Promise<WorkspaceListing> {
  const name = given.name.replace(/\s+/g, " ").trim();
  if (!name || name.length > LONGEST_NAME)
    throw new Error(`A workspace's name has 1 to ${LONGEST_NAME} characters, not ${name.length}. Give another.`);
  await blobs.write(pathOf(given.id), JSON.stringify({ version: VERSION, name, created: given.created }));
  return { ...given, name };
}

/** Undefined for a workspace whose creation was interrupted. One with a damaged name still holds files. */
async function readListing(blobs: BlobStore, id: string): Promise<WorkspaceListing | undefined> {
  const text = /^[\da-f-]{36}$/.test(id) && (await readText(blobs, pathOf(id)));
  if (!text) return undefined;
  try {
    const { name, created } = JSON.parse(text);
    return { id, name: String(name), created: new Date(created).toISOString() };
  } catch {
    return { id, name: id, created: new Date(0).toISOString() };
  }
}

function pathOf(id: string): string {
  return `${WORKSPACES}/${id}/workspace.json`;
}
