// `files`: what a provider's Files API holds. No model is called.

import { findEndpoint, withKey } from "#config/connection.ts";
import { readSettings } from "#config/settings.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import type { Image } from "#log/entry.ts";
import { serverOf } from "#model/providers/failure.ts";
import { FilesApi } from "#model/providers/files/files-api.ts";
import { hasExpired, type RemoteFile } from "#model/providers/files/remote-file.ts";
import { readImage } from "#platform/local/images.ts";
import { modelFetch } from "#platform/local/model-fetch.ts";
import { UploadRecords } from "#platform/local/upload-records.ts";
import { printable } from "#text/printable.ts";
import { columns } from "./columns.ts";
import type { Flags } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import { LineInput } from "./line-input.ts";
import { complain, EXIT, interruption, stdout } from "./process.ts";

interface Account {
  api: FilesApi;
  records: UploadRecords;
  server: string;
  flags: Flags;
}

export async function files({ flags, words, env }: Invocation): Promise<number> {
  const action = chooseAction(words);
  const folders = findFolders(flags.workspace ?? ".", env);
  const connection = withKey(findEndpoint(flags, env, readSettings(folders.config), folders.config), env);
  const signal = interruption();
  const api = new FilesApi(connection, modelFetch(connection, env), signal);
  const records = new UploadRecords(folders.data, connection);
  try {
    return await action({ api, records, server: serverOf(connection), flags });
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    throw error;
  }
}

function chooseAction([name = "list", ...ids]: readonly string[]): (account: Account) => Promise<number> {
  // Dots alone would name another path of the API.
  const bad = ids.find((id) => /^\.*$/.test(id));
  if (bad !== undefined) throw new ConfigError(`"${bad}" is not a file's id. cst-ptc files list shows the ids.`);
  const [id, path] = ids;
  if (name === "list" && !id) return list;
  if (name === "prune" && !id) return prune;
  if (name === "show" && id && ids.length === 1) return (account) => show(account, id);
  if (name === "delete" && id) return (account) => remove(account, [...new Set(ids)]);
  if (name === "restore" && id && path && ids.length === 2) {
    const image = readImage(path);
    return (account) => restore(account, id, image);
  }
  throw new ConfigError("files takes one of: list, show ID, delete ID..., prune, restore ID IMAGE.");
}

async function list(account: Account): Promise<number> {
  const found = await account.api.list();
  if (found.length > 0) print(account, found);
  else if (!account.flags.json) stdout(`${account.server} holds no files for this key.\n`);
  return EXIT.ok;
}

async function show(account: Account, id: string): Promise<number> {
  const file = await account.api.find(id);
  if (!file) throw new Error(noSuchFile(account, id));
  print(account, [file]);
  return EXIT.ok;
}

/** Providers do not give an uploaded image back, so its size is all that can be compared. */
async function restore(account: Account, id: string, image: Image): Promise<number> {
  const file = await account.api.find(id);
  if (!file) throw new Error(noSuchFile(account, id));
  if (hasExpired(file)) throw new Error(`${id} has expired. A session uploads the image again when it needs it.`);
  const bytes = Buffer.byteLength(image.data, "base64");
  if (file.bytes !== bytes) {
    throw new Error(
      `${id} has ${file.bytes ?? "an unknown number of"} bytes and ${image.name} has ${bytes}, so nothing was restored. Name the image that was uploaded.`,
    );
  }
  account.records.forget(id);
  account.records.remember(image, file);
  const line = `${image.name} is on record as ${id}.`;
  stdout(`${account.flags.json ? JSON.stringify({ type: "restored", id, name: image.name }) : printable(line)}\n`);
  return EXIT.ok;
}

function print({ records, flags }: Account, found: readonly RemoteFile[]): void {
  const own = new Set(records.all().map(({ id }) => id));
  if (flags.json) {
    for (const file of found) stdout(`${JSON.stringify({ type: "file", ...file, own: own.has(file.id) })}\n`);
    return;
  }
  const rows = found.map(({ id, bytes, created, expires, name }) =>
    [id, bytes, created, expires, own.has(id) ? "cst-ptc" : "other", name].map((cell) => String(cell ?? "-")),
  );
  stdout(columns([["Id", "Bytes", "Created", "Expires", "From", "Name"], ...rows]));
}

async function remove(account: Account, ids: readonly string[]): Promise<number> {
  const own = new Map(account.records.all().map(({ id, name }) => [id, name]));
  const rows = ids.map((id) => [id, own.get(id) ?? "(not uploaded by cst-ptc)"]);
  if (!(await confirmed(account, rows))) return EXIT.error;
  let code = EXIT.ok;
  for (const id of ids) {
    const existed = await account.api.delete(id);
    account.records.forget(id);
    if (existed || own.has(id)) {
      const line = existed ? `Deleted ${id}.` : `${id} was already gone.`;
      stdout(`${account.flags.json ? JSON.stringify({ type: "deleted", id, existed }) : printable(line)}\n`);
    } else {
      complain(noSuchFile(account, id));
      code = EXIT.error;
    }
  }
  return code;
}

async function prune(account: Account): Promise<number> {
  const ids = new Set(account.records.all().map(({ id }) => id));
  if (ids.size > 0) return remove(account, [...ids]);
  if (!account.flags.json) stdout(`cst-ptc has no uploads at ${account.server} under this key.\n`);
  return EXIT.ok;
}

async function confirmed({ flags, server }: Account, rows: readonly string[][]): Promise<boolean> {
  if (flags.yolo) return true;
  const what = `${rows.length} ${rows.length === 1 ? "file" : "files"} at ${server}`;
  if (flags.json || !process.stdin.isTTY) {
    throw new ConfigError(`This would delete ${what}, and nobody is here to confirm it. Add -y.`);
  }
  stdout(columns(rows));
  const agreed = await new LineInput().confirm(`Delete ${what} for good?`);
  if (!agreed) stdout("Nothing was deleted.\n");
  return agreed;
}

function noSuchFile({ server }: Account, id: string): string {
  return `${server} has no file ${id} for this key. cst-ptc files list shows the ids.`;
}
