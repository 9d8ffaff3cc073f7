// Gives each image of a request its id at the provider.

import type { Image, Message } from "#log/entry.ts";
import { withCode } from "#text/error-codes.ts";
import { type Connection, type Fetch, type Piece, type Provider, ProviderError } from "../provider.ts";
import { FilesApi, takesImageIds } from "./files-api.ts";
import { hasExpired, type RemoteFile } from "./remote-file.ts";

/** The ids of what was uploaded to one base with one key. */
export interface KnownIds {
  /** Never the id of a file that is about to expire. */
  idOf(image: Image): string | undefined;
  remember(image: Image, file: RemoteFile): void;
  forget(id: string): void;
}

export function uploading(provider: Provider, connection: Connection, fetch: Fetch, known: KnownIds): Provider {
  return {
    async reply(request, onPiece, signal) {
      requireImageIds(connection);
      const api = new FilesApi(connection, fetch, signal);
      const messages = await withIds(request.messages, api, known);
      let begun = false;
      const watch = (piece: Piece) => {
        begun = piece.type !== "retry";
        onPiece(piece);
      };
      try {
        return await provider.reply({ ...request, messages }, watch, signal);
      } catch (error) {
        if (begun || !(error instanceof ProviderError) || error.kind !== "final") throw error;
        const lost = await lostIds(messages, api);
        signal.throwIfAborted();
        if (lost.length === 0) throw error;
        for (const id of lost) known.forget(id);
        return provider.reply({ ...request, messages: await withIds(request.messages, api, known) }, onPiece, signal);
      }
    },
  };
}

function requireImageIds(connection: Connection): void {
  if (takesImageIds(connection)) return;
  const cause = `${connection.provider} cannot refer to an uploaded image on the chat wire, so nothing was uploaded.`;
  const cure = "Turn upload_images off to send images inline, or use the responses wire if it has that API.";
  throw withCode(new ProviderError(`${cause} ${cure}`), "wire");
}

/** Copies, since the originals belong to the log. */
async function withIds(messages: readonly Message[], api: FilesApi, known: KnownIds): Promise<Message[]> {
  const result: Message[] = [];
  for (const message of messages) {
    if (message.type === "assistant" || !message.images) {
      result.push(message);
      continue;
    }
    const images: Image[] = [];
    for (const image of message.images) {
      images.push({ ...image, fileId: known.idOf(image) ?? (await upload(image, api, known)) });
    }
    result.push({ ...message, images });
  }
  return result;
}

async function upload(image: Image, api: FilesApi, known: KnownIds): Promise<string> {
  const file = await api.upload(image);
  const { id } = file;
  try {
    known.remember(image, file);
  } catch (error) {
    // With no record of it, nothing would ever reuse or prune it.
    await api.delete(id).catch(() => false);
    throw error;
  }
  return id;
}

/** Each provider words its refusal of an unknown id differently, so the Files API is asked instead. */
async function lostIds(messages: readonly Message[], api: FilesApi): Promise<string[]> {
  const images = messages.flatMap((message) => (message.type === "assistant" ? [] : (message.images ?? [])));
  const lost: string[] = [];
  try {
    for (const id of new Set(images.flatMap(({ fileId }) => fileId ?? []))) {
      const file = await api.find(id);
      if (!file || hasExpired(file)) lost.push(id);
    }
  } catch {
    // The request's own error says more than this one.
  }
  return lost;
}
