import type { z } from "zod";
import { messageOf } from "#guards/errors.ts";
import type { Image } from "#log/entry.ts";
import { detailOf, failure, rootOf, serverOf } from "../failure.ts";
import { loadFormat } from "../formats.ts";
import { authHeaders } from "../http.ts";
import type { Connection, Fetch } from "../provider.ts";
import { isDeepSeek } from "../vendor.ts";
import { deletion, filePage, type RemoteFile, remoteFile } from "./remote-file.ts";

const UPLOAD_MS = 600_000;
const OTHER_MS = 60_000;
const PAGE_SIZE = "1000";

interface Exchange {
  method: "GET" | "POST" | "DELETE";
  /** After `/files`. */
  path: string;
  form?: FormData;
  /** For errors: "Cannot …", and how to go on. */
  attempt: string;
  cure?: string;
}

interface Answer {
  status: number;
  text: string;
}

/** A provider's Files API. Nothing here is tried twice: an upload that seemed to fail may have been stored. */
export class FilesApi {
  readonly #connection: Connection;
  readonly #fetch: Fetch;
  readonly #signal: AbortSignal;
  readonly #dialect: Dialect;

  constructor(connection: Connection, fetch: Fetch, signal: AbortSignal) {
    this.#connection = connection;
    this.#fetch = fetch;
    this.#signal = signal;
    this.#dialect = dialectOf(connection);
  }

  async upload(image: Image): Promise<RemoteFile> {
    const form = new FormData();
    if (this.#dialect.purpose) form.append("purpose", this.#dialect.purpose);
    const hours = this.#connection.uploadExpiryHours;
    if (hours) for (const field of Object.entries(this.#dialect.expiry(hours * 3600))) form.append(...field);
    form.append("file", new File([Uint8Array.fromBase64(image.data)], uploadName(image), { type: image.mediaType }));
    const cure =
      "It was not tried again. Go on with the session (-c) to try once more, or turn upload_images off to send images inline.";
    const exchange: Exchange = { method: "POST", path: "", form, attempt: `upload ${image.name}`, cure };
    return this.#read(remoteFile, exchange, await this.#send(exchange));
  }

  /** Every file of the account, whoever uploaded it. */
  async list(): Promise<RemoteFile[]> {
    const files = new Map<string, RemoteFile>();
    let cursor: Record<string, string> = {};
    while (true) {
      const query = new URLSearchParams({ limit: PAGE_SIZE, ...cursor });
      const exchange: Exchange = { method: "GET", path: `?${query}`, attempt: "list the files" };
      const page = this.#read(filePage, exchange, await this.#send(exchange));
      const last = page.data.at(-1);
      const repeated = last !== undefined && files.has(last.id);
      for (const file of page.data) files.set(file.id, file);
      if (!last || !(page.next_page || page.has_more)) return [...files.values()];
      if (repeated) throw this.#failure(exchange, "the same page came twice");
      cursor = page.next_page ? { page: page.next_page } : { [this.#dialect.after]: last.id };
    }
  }

  /** Undefined when the provider has no such file. */
  async find(id: string): Promise<RemoteFile | undefined> {
    const exchange: Exchange = { method: "GET", path: `/${encodeURIComponent(id)}`, attempt: `look up ${id}` };
    const answer = await this.#send(exchange);
    return saysMissing(answer) ? undefined : this.#read(remoteFile, exchange, answer);
  }

  /** False when the provider has no such file. */
  async delete(id: string): Promise<boolean> {
    const exchange: Exchange = { method: "DELETE", path: `/${encodeURIComponent(id)}`, attempt: `delete ${id}` };
    const answer = await this.#send(exchange);
    if (saysMissing(answer)) return false;
    if (answer.status !== 204) this.#read(deletion, exchange, answer);
    return true;
  }

  async #send(exchange: Exchange): Promise<Answer> {
    const { method, path, form } = exchange;
    const headers = new Headers(authHeaders(await loadFormat(this.#connection), this.#connection));
    if (this.#dialect.beta) headers.append("anthropic-beta", this.#dialect.beta);
    // Encoded here, since the fetch that goes through a proxy does not know this runtime's FormData.
    const encoded = form && new Response(form);
    if (encoded) headers.set("content-type", encoded.headers.get("content-type") ?? "");
    try {
      const response = await this.#fetch(`${this.#connection.base}/files${path}`, {
        method,
        headers: Object.fromEntries(headers),
        body: await encoded?.bytes(),
        // A redirect would take `x-api-key` along to another host.
        redirect: "manual",
        signal: AbortSignal.any([this.#signal, AbortSignal.timeout(form ? UPLOAD_MS : OTHER_MS)]),
      });
      return { status: response.status, text: await response.text() };
    } catch (error) {
      this.#signal.throwIfAborted();
      throw this.#failure(exchange, messageOf(rootOf(error)));
    }
  }

  #read<T>(shape: z.ZodType<T>, exchange: Exchange, { status, text }: Answer): T {
    if (status >= 300) throw this.#failure(exchange, `${status} ${detailOf(text)}`);
    try {
      return shape.parse(JSON.parse(text));
    } catch {
      throw this.#failure(exchange, `the answer was not the one expected: ${text}`);
    }
  }

  #failure({ attempt, cure }: Exchange, detail: string): Error {
    const usual = "Check the key and the network, and that this provider (-P) has a Files API.";
    const cause = `Cannot ${attempt} at ${serverOf(this.#connection)}`;
    return failure(this.#connection, { cause, detail, cure: cure ?? usual, kind: "final" });
  }
}

function saysMissing({ status, text }: Answer): boolean {
  if (status === 404 || status === 410) return true;
  return status === 400 && /not.found|not exist|no such|expired/i.test(detailOf(text));
}

/** OpenAI goes by the extension, so it must be the true one. Anthropic refuses some characters. */
function uploadName({ name, mediaType }: Image): string {
  const stem = name.replace(/^.*\//s, "").replace(/\.[^.]*$/, "");
  const plain = stem.replace(/[^\w.-]+/g, "_").slice(0, 100);
  return `${plain || "image"}.${mediaType.slice("image/".length)}`;
}

/** How the providers' Files APIs differ. */
export interface Dialect {
  /** The form's `purpose`, where one is wanted. */
  purpose?: string;
  /** The query parameter that names the last file of the page before. */
  after: string;
  /** For `anthropic-beta`. Anthropic itself no longer needs it, but servers that copy its API do. */
  beta?: string;
  /** The form's fields that make the provider delete the file after so many seconds. */
  expiry(seconds: number): Record<string, string>;
}

function dialectOf(connection: Connection): Dialect {
  if (connection.wire === "anthropic")
    return {
      after: "after_id",
      beta: "files-api-2025-04-14",
      expiry: (seconds) => ({ expires_in_seconds: String(seconds) }),
    };
  return {
    after: "after",
    purpose: isDeepSeek(connection) ? "user_data" : "vision",
    expiry: (seconds) => ({ "expires_after[anchor]": "created_at", "expires_after[seconds]": String(seconds) }),
  };
}

/** Chat Completions has no image by id. DeepSeek has added one. */
export function takesImageIds(connection: Connection): boolean {
  return connection.wire !== "chat" || isDeepSeek(connection);
}
