// Where a workspace's bytes are kept: in the origin's private file system (OPFS), or in memory.
import { messageOf } from "#guards/errors.ts";

/** Paths are relative, with `/`. What a method rejects with names the cause and the cure. */
export interface BlobStore {
  /** The names in a folder. None when there is no such folder. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<Uint8Array | undefined>;
  /** An existing file is replaced wholly or not at all. A new one that is cut short is left empty. */
  write(path: string, content: Uint8Array | string): Promise<void>;
  /** A file, or a folder with all that is in it. One that is not there is no error. */
  remove(path: string): Promise<void>;
}

const FULL =
  "The browser's storage for this site is full. Delete a workspace or a session that you no longer need, or free some disk space, and try again.";
const NO_STORAGE =
  "This browser stores no files for this site, as in some private windows. Use the scratch workspace and download its files, or open the app in an ordinary window of a current browser.";

export function memoryBlobs(): BlobStore {
  const files = new Map<string, Uint8Array>();
  const under = (folder: string): string[] => [...files.keys()].filter((path) => path.startsWith(`${folder}/`));
  return {
    list: async (folder) => [
      ...new Set(under(folder).map((path) => path.slice(folder.length + 1).replace(/\/.*/, ""))),
    ],
    read: async (path) => files.get(path)?.slice(),
    async write(path, content) {
      files.set(path, typeof content === "string" ? new TextEncoder().encode(content) : content.slice());
    },
    async remove(path) {
      if (!files.delete(path)) for (const inside of under(path)) files.delete(inside);
    },
  };
}

/** Rejects where the browser has no OPFS that a page can write. */
export async function originBlobs(): Promise<BlobStore> {
  const root = await originRoot();
  /** Finding a folder takes a trip to another process for each step of its path. */
  const folders = new Map<string, FileSystemDirectoryHandle>();

  async function folderAt(names: readonly string[], create = false): Promise<FileSystemDirectoryHandle> {
    const name = names.at(-1);
    if (name === undefined) return root;
    const folder =
      folders.get(names.join("/")) ??
      (await (await folderAt(names.slice(0, -1), create)).getDirectoryHandle(name, { create }));
    folders.set(names.join("/"), folder);
    return folder;
  }
  async function parentAndName(path: string, create = false): Promise<[FileSystemDirectoryHandle, string]> {
    const names = path.split("/");
    return [await folderAt(names.slice(0, -1), create), names.at(-1) ?? ""];
  }
  async function fileAt(path: string, create = false): Promise<FileSystemFileHandle> {
    const [folder, name] = await parentAndName(path, create);
    return folder.getFileHandle(name, { create });
  }

  return {
    list: async (folder) =>
      (await ifExists(async () => Array.fromAsync((await folderAt(folder.split("/"))).keys()))) ?? [],
    read: (path) => ifExists(async () => new Uint8Array(await (await (await fileAt(path)).getFile()).arrayBuffer())),
    async write(path, content) {
      let draft: FileSystemWritableFileStream | undefined;
      try {
        // The stream fills a copy, which takes the file's place as it closes.
        draft = await (await fileAt(path, true)).createWritable();
        await draft.write(content as Uint8Array<ArrayBuffer> | string);
        await draft.close();
      } catch (error) {
        await draft?.abort().catch(() => {});
        throw explained(error);
      }
    },
    remove: (path) =>
      ifExists(async () => {
        const [folder, name] = await parentAndName(path);
        await folder.removeEntry(name, { recursive: true });
        for (const known of folders.keys()) if (`${known}/`.startsWith(`${path}/`)) folders.delete(known);
      }),
  };
}

/** One folder of a store, as a store. */
export function inside(blobs: BlobStore, folder: string): BlobStore {
  return {
    list: (path) => blobs.list(`${folder}/${path}`),
    read: (path) => blobs.read(`${folder}/${path}`),
    write: (path, content) => blobs.write(`${folder}/${path}`, content),
    remove: (path) => blobs.remove(`${folder}/${path}`),
  };
}

/** Empty when there is no such file. */
export async function readText(blobs: BlobStore, path: string): Promise<string> {
  return new TextDecoder().decode(await blobs.read(path));
}

async function originRoot(): Promise<FileSystemDirectoryHandle> {
  try {
    if ("createWritable" in FileSystemFileHandle.prototype) return await navigator.storage.getDirectory();
  } catch {
    // Whether it is missing or refused, the cure is the same.
  }
  throw new Error(NO_STORAGE);
}

async function ifExists<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DOMException && error.name === "NotFoundError") return undefined;
    throw explained(error);
  }
}

function explained(error: unknown): Error {
  if (error instanceof DOMException && error.name === "QuotaExceededError") return new Error(FULL);
  return new Error(`The browser's storage failed (${messageOf(error)}). Try again, or reload the page.`);
}
