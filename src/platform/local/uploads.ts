import type { Folders } from "#guards/config/folders.ts";
import type { Connection, Fetch, Provider } from "#model/providers/provider.ts";

/** Sends each image once through the provider's Files API, if the connection says so, and its id from then on. */
export function withUploads(
  provider: Provider,
  connection: Connection,
  fetch: Fetch,
  { data, warn }: Pick<Folders, "data"> & { warn(text: string): void },
): Provider {
  if (!connection.uploadImages) return provider;
  let loaded: Promise<Provider> | undefined;
  let cleaned: Promise<void> | undefined;

  async function load(): Promise<Provider> {
    const [{ uploading }, { UploadRecords }] = await Promise.all([
      import("#model/providers/files/uploading.ts"),
      import("./upload-records.ts"),
    ]);
    return uploading(provider, connection, fetch, new UploadRecords(data, connection));
  }

  return {
    async reply(request, onPiece, signal) {
      if (connection.uploadCleanupDays) {
        cleaned ??= import("./upload-cleanup.ts").then(({ cleanUp }) =>
          cleanUp({ connection, fetch, data, warn, signal }),
        );
        await cleaned;
      }
      const hasImages = request.messages.some((message) => message.type !== "assistant" && message.images?.length);
      if (!hasImages) return provider.reply(request, onPiece, signal);
      loaded ??= load();
      return (await loaded).reply(request, onPiece, signal);
    },
  };
}
