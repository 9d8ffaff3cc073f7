// The images of drafts. They are too large for localStorage, so IndexedDB keeps them.
import type { Image } from "#log/entry.ts";
import { imageTypeOf, requireImageSize } from "#system/files/image.ts";

const DATABASE = "cst-ptc-drafts";
const VERSION = 1;
const STORE = "images";

export async function imageOfFile(file: File): Promise<Image> {
  const name = file.name || "pasted image";
  requireImageSize(name, file.size);
  const mediaType = imageTypeOf(new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  if (!mediaType) throw new Error(`${name} is not a PNG, JPEG, GIF or WebP image. Convert it to one of them.`);
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${name} could not be read. Attach it again.`));
    reader.readAsDataURL(file);
  });
  const address = String(reader.result);
  return { name, mediaType, data: address.slice(address.indexOf(",") + 1) };
}

export async function readImages(key: string): Promise<Image[]> {
  const stored: unknown = await transact("readonly", (store) => store.get(key)).catch(() => undefined);
  return Array.isArray(stored) ? stored : [];
}

export async function writeImages(key: string, images: readonly Image[]): Promise<void> {
  await transact("readwrite", (store) => (images.length > 0 ? store.put(images, key) : store.delete(key)));
}

function transact(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE, VERSION);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = act(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}
