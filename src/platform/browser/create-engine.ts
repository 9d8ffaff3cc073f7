import "./no-eval.ts";
import { messageOf } from "#guards/errors.ts";
import { pageBackend } from "./backend.ts";
import { type BlobStore, inside, memoryBlobs, originBlobs } from "./blob-store.ts";
import { type Engine, type EngineOptions, type OpenWorkspace, SCRATCH } from "./engine.ts";
import { scopesOf } from "./platform.ts";
import { userFiles } from "./user-files.ts";
import { Volume } from "./volume.ts";
import { listWorkspaces, requireListing, saveListing, WORKSPACES } from "./workspace-list.ts";

/** A page that was just reloaded or closed takes a moment to let go of its locks. */
const LOCK_WAIT_MS = 1500;

export function createEngine(options: EngineOptions): Engine {
  const scratch = memoryBlobs();
  const held = new Set<string>();

  /** Gives the function that lets go of it. */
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

/** Against every other tab. Gives the function that ends it. */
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
