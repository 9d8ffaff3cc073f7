// The contents of files, each kept once under its digest, so that a move or an undo copies nothing.
import type { BlobStore } from "./blob-store.ts";

const FOLDER = "contents";

export function sizeOf(id: string): number {
  return Number(id.slice(id.indexOf("-") + 1));
}

export class Contents {
  readonly #blobs: BlobStore;
  /** The ids whose contents are known to be completely written. */
  #complete = new Set<string>();

  constructor(blobs: BlobStore) {
    this.#blobs = blobs;
  }

  /** Stores the bytes, and returns their id. */
  async keep(bytes: Uint8Array): Promise<string> {
    const digest = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
    const id = `${new Uint8Array(digest).toHex()}-${bytes.length}`;
    if (!this.#complete.has(id)) await this.#blobs.write(`${FOLDER}/${id}`, bytes);
    this.#complete.add(id);
    return id;
  }

  async read(id: string): Promise<Uint8Array> {
    const bytes = await this.#blobs.read(`${FOLDER}/${id}`);
    if (bytes?.length === sizeOf(id)) return bytes;
    this.#complete.delete(id);
    throw new Error("The browser has lost this file's content. Delete the file, and import it again.");
  }

  /** As a workspace opens: removes whatever a closed page left behind. */
  async open(used: Set<string>): Promise<void> {
    this.#complete = new Set(await this.#blobs.list(FOLDER));
    await this.keepOnly(used);
  }

  /** Never rejects: what stays behind goes when the workspace is next opened. */
  async keepOnly(used: Set<string>): Promise<void> {
    for (const id of this.#complete.difference(used)) {
      this.#complete.delete(id);
      await this.#blobs.remove(`${FOLDER}/${id}`).catch(() => {});
    }
  }
}
