import { messageOf } from "#guards/errors.ts";
import { FilesApi } from "#model/providers/files/files-api.ts";
import { hasExpired } from "#model/providers/files/remote-file.ts";
import type { Connection, Fetch } from "#model/providers/provider.ts";
import { UploadRecords } from "./upload-records.ts";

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
