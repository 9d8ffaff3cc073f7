// A recording is a folder. NNNN.sse is a reply's body; NNNN.req.json is its request, without headers, and its status.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import { EVENT_STREAM } from "#model/providers/http.ts";
import { type Connection, type Fetch, ProviderError } from "#model/providers/provider.ts";
import { hideSecrets } from "#model/providers/secrets.ts";

const RECORDING_VERSION = 1;

interface Notes {
  version?: number;
  wire?: string;
  status?: number;
  request?: unknown;
}

export function recording(fetch: Fetch, folder: string, connection: Connection): Fetch {
  return async (url, init) => {
    if (!asksForReply(init)) return fetch(url, init);
    // Before the request, so that a folder that cannot be made costs nothing.
    saving(folder, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
    const response = await fetch(url, init);
    const { status, headers } = response;
    const notes = { version: RECORDING_VERSION, wire: connection.wire, status, request: JSON.parse(textOf(init)) };
    const stem = saving(folder, () => claimNumber(folder, hideSecrets(connection, JSON.stringify(notes))));
    // Saved whole, since a key may be split between two chunks. Latin-1 keeps every byte.
    const save = (bytes: Buffer): void => {
      const hidden = hideSecrets(connection, bytes.toString("latin1"));
      saving(folder, () => writeFileSync(`${stem}.sse`, hidden, { encoding: "latin1", mode: 0o600 }));
    };
    return new Response(copied(response, save), { status, headers });
  };
}

/** Passes a body on, and calls `save` with what came of it, however it ends. */
function copied(response: Response, save: (bytes: Buffer) => void): ReadableStream {
  const reader = (response.body ?? new Blob().stream()).getReader();
  const chunks: Uint8Array[] = [];
  const end = (): void => save(Buffer.concat(chunks));
  return new ReadableStream(
    {
      async pull(stream) {
        const { done, value } = await reader.read().catch((error) => {
          end();
          throw error;
        });
        if (done) {
          end();
          stream.close();
          return;
        }
        chunks.push(value);
        stream.enqueue(value);
      },
      cancel() {
        end();
        return reader.cancel();
      },
    },
    { highWaterMark: 0 },
  );
}

/** Numbers go on from the folder's last, so nothing is overwritten, even by two sessions at once. */
function claimNumber(folder: string, notes: string): string {
  for (let number = Number(stemsIn(folder).at(-1) ?? 0) + 1; ; number++) {
    const stem = join(folder, String(number).padStart(4, "0"));
    try {
      writeFileSync(`${stem}.req.json`, `${notes}\n`, { flag: "wx", mode: 0o600 });
      return stem;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

function saving<T>(folder: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new ProviderError(`Cannot record in ${folder}: ${messageOf(error)}. Name another folder in CST_RECORD_SSE.`);
  }
}

/** A request gets the reply that was recorded for the same request, or else the next one. */
export function replaying(folder: string, connection: Connection): Fetch {
  const replies = readReplies(folder);
  const total = replies.length;
  let next = 0;
  return async (url, init) => {
    if (!asksForReply(init)) {
      throw new ProviderError("A replay holds only the model's replies. Unset CST_REPLAY_SSE to reach the provider.");
    }
    const asked = hideSecrets(connection, textOf(init));
    const same = replies.findIndex((reply) => reply.request === asked);
    if (same >= 0) next = same;
    // Recorded on the preset's wire, before another became the default: answer as a server with only that wire would.
    if (url.endsWith("/responses") && connection.presetWire === "chat" && replies[next]?.wire === "chat")
      return new Response("", { status: 404 });
    const [reply] = replies.splice(next, 1);
    if (!reply) {
      const cause = `The recording in ${folder} has run out, after ${total} ${total === 1 ? "reply" : "replies"}`;
      throw new ProviderError(`${cause}. Record it again, or unset CST_REPLAY_SSE.`);
    }
    if (reply.wire && reply.wire !== connection.wire && reply.wire !== connection.presetWire) {
      throw new ProviderError(`The recording in ${folder} is of the ${reply.wire} wire. Pass --wire ${reply.wire}.`);
    }
    return new Response(reply.body, { status: reply.status });
  };
}

function readReplies(folder: string) {
  try {
    return stemsIn(folder).map((stem) => {
      const { version = RECORDING_VERSION, wire, status, request } = readNotes(join(folder, `${stem}.req.json`));
      if (version > RECORDING_VERSION) throw new Error(`${stem}.req.json is from a newer cst-ptc`);
      return { wire, status, request: JSON.stringify(request), body: readFileSync(join(folder, `${stem}.sse`)) };
    });
  } catch (error) {
    throw new ProviderError(
      `Cannot replay ${folder}: ${messageOf(error)}. Name a recording's folder in CST_REPLAY_SSE.`,
    );
  }
}

/** A stream from elsewhere may have none. */
function readNotes(path: string): Notes {
  try {
    return JSON.parse(readFileSync(path, "utf8").trim());
  } catch (error) {
    if (codeOf(error) === "ENOENT") return {};
    throw new Error(`${path} cannot be read (${messageOf(error)})`);
  }
}

function stemsIn(folder: string): string[] {
  const stems = readdirSync(folder).flatMap((name) => /^\d+(?=\.sse$)/.exec(name) ?? []);
  return stems.sort((a, b) => Number(a) - Number(b));
}

function asksForReply({ headers, body }: RequestInit): boolean {
  return body instanceof Uint8Array && new Headers(headers).get("accept") === EVENT_STREAM;
}

function textOf({ body }: RequestInit): string {
  return body instanceof Uint8Array ? new TextDecoder().decode(body) : "";
}
