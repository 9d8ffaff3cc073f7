// The stored workspaces, each a folder of a blobs with a `workspace.json` in it.

import { type BlobStore, readText } from "./blob-store.ts";
import type { WorkspaceListing } from "./engine.ts";

export const WORKSPACES = "cst-ptc";
const VERSION = 1;
const LONGEST_NAME = 100;

export async function listWorkspaces(blobs: BlobStore): Promise<WorkspaceListing[]> {
  const listings = await Promise.all((await blobs.list(WORKSPACES)).map((id) => readListing(blobs, id)));
  return listings.filter((listing) => listing !== undefined).sort((a, b) => a.created.localeCompare(b.created));
}

export async function requireListing(blobs: BlobStore, id: string): Promise<WorkspaceListing> {
  const listing = await readListing(blobs, id);
  if (listing) return listing;
  throw new Error("There is no such workspace in this browser. It may have been deleted: choose another.");
}

export async function saveListing(blobs: BlobStore, given: WorkspaceListing): Promise<WorkspaceListing> {
  const name = given.name.replace(/\s+/g, " ").trim();
  if (!name || name.length > LONGEST_NAME)
    throw new Error(`A workspace's name has 1 to ${LONGEST_NAME} characters, not ${name.length}. Give another.`);
  await blobs.write(pathOf(given.id), JSON.stringify({ version: VERSION, name, created: given.created }));
  return { ...given, name };
}

/** Undefined for a workspace whose making was cut short. One with a damaged name still holds files. */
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
