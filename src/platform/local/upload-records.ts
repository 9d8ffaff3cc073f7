import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readStored, updateStored } from "#config/stored.ts";
import { messageOf } from "#guards/errors.ts";
import type { Image } from "#log/entry.ts";
import { FilesApi } from "#model/providers/files/files-api.ts";
import { hasExpired, type RemoteFile } from "#model/providers/files/remote-file.ts";
import type { KnownIds } from "#model/providers/files/uploading.ts";
import type { Connection, Fetch } from "#model/providers/provider.ts";

export interface UploadRecord {
  id: string;
  name: string;
  /** Both in ISO 8601. */
  uploaded: string;
  expires?: string;
}

/** A file must outlive the request that names it, retries included. */
const EXPIRY_MARGIN_MS = 300_000;

/**
 * What was uploaded to one base with one key. Each upload has a file of its own, written once and named for the
 * content and the id, so processes need no lock and cannot lose each other's records.
 */
export class UploadRecords implements KnownIds {
  readonly #folder: string;
  /** Every request carries all of the session's images, and hashing them each time would add up. */
  readonly #digests = new WeakMap<Image, string>();

  constructor(data: string, { base, key }: Pick<Connection, "base" | "key">) {
    this.#folder = join(data, "uploads", digest(`${base}\n${key}`));
  }

  /** Oldest first. */
  all(): UploadRecord[] {
    return this.#read("");
  }

  /** Two processes may have uploaded it at once. Both then settle on the older copy. */
  idOf(image: Image): string | undefined {
    const soon = Date.now() + EXPIRY_MARGIN_MS;
    return this.#read(this.#digestOf(image)).find((record) => !hasExpired(record, soon))?.id;
  }

  remember(image: Image, { id, expires }: RemoteFile): void {
    const path = join(this.#folder, `${this.#digestOf(image)}-${digest(id)}.json`);
    updateStored(path, () => ({ id, name: image.name, uploaded: new Date().toISOString(), expires }));
  }

  forget(id: string): void {
    const ending = `-${digest(id)}.json`;
    for (const name of this.#names()) if (name.endsWith(ending)) rmSync(join(this.#folder, name), { force: true });
  }

  #read(prefix: string): UploadRecord[] {
    const records: UploadRecord[] = [];
    for (const file of this.#names().filter((name) => name.startsWith(prefix))) {
      const { id, name, uploaded, expires } = readStored(join(this.#folder, file));
      if (typeof id !== "string") continue;
      records.push({
        id,
        name: String(name),
        uploaded: String(uploaded),
        expires: expires ? String(expires) : undefined,
      });
    }
    return records.sort((one, other) => one.uploaded.localeCompare(other.uploaded));
  }

  #names(): string[] {
    if (!existsSync(this.#folder)) return [];
    return readdirSync(this.#folder)
      .filter((name) => /^\w+-\w+\.json$/.test(name))
      .sort();
  }

  #digestOf(image: Image): string {
    const found = this.#digests.get(image) ?? digest(image.data);
    this.#digests.set(image, found);
    return found;
  }
}

function digest(text: string): string {
  return Bun.SHA256.hash(text, "hex").slice(0, 32);
}

interface Cleanup {
  connection: Connection;
  fetch: Fetch;
  data: string;
  warn(text: string): void;
  signal: AbortSignal;
}

const DAY_MS = 86_400_000;
/** A request waits for the clean-up, so a long backlog is left to later turns. */
const MOST_AT_ONCE = 20;

/** Deletes the recorded uploads that are older than `upload_cleanup_days`. It never rejects: a failure is a warning. */
export async function cleanUp({ connection, fetch, data, warn, signal }: Cleanup): Promise<void> {
  const before = Date.now() - (connection.uploadCleanupDays ?? Number.POSITIVE_INFINITY) * DAY_MS;
  const api = new FilesApi(connection, fetch, signal);
  const records = new UploadRecords(data, connection);
  try {
    const old = records.all().filter(({ uploaded }) => Date.parse(uploaded) < before);
    for (const record of old.slice(0, MOST_AT_ONCE)) {
      if (!hasExpired(record)) await api.delete(record.id);
      records.forget(record.id);
    }
  } catch (error) {
    if (!signal.aborted) warn(`Old uploads were not cleaned up. ${messageOf(error)}`);
  }
}
