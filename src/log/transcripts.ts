// Subagents' transcripts: `.agent/sessions/<id>/sub-N.jsonl`, with entries like those of a session's log.
import { closeSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import type { Entry, TurnStatus } from "./entry.ts";
import { hasFolder, makeFolder, SESSIONS } from "./folder.ts";
import { LogError, type LogStore } from "./log.ts";
import { lineOf } from "./parse.ts";
import { readLog } from "./stored-sessions.ts";

export interface Transcript {
  /** The subagent's number in its session. */
  id: number;
  agent: string;
  description: string;
  /** Undefined while it runs, and when its process was killed. */
  status: TurnStatus | undefined;
  entries: Entry[];
}

/** In the order in which the subagents started. */
export function readTranscripts(workspace: string, session: string): Transcript[] {
  return transcriptIds(workspace, session).flatMap((id) => {
    const entries = readLog(workspace, `${session}/sub-${id}`);
    const [header] = entries;
    if (header?.type !== "subagent") return [];
    const status = entries.findLast((entry) => entry.type === "done")?.status;
    return { id, agent: header.agent, description: header.description, status, entries };
  });
}

function transcriptIds(workspace: string, session: string): number[] {
  const folder = `${SESSIONS}/${session}`;
  if (!hasFolder(workspace, folder)) return [];
  const files = readdirSync(join(workspace, folder), { withFileTypes: true }).filter((file) => file.isFile());
  const numbers = files.flatMap(({ name }) => /^sub-([1-9]\d{0,8})\.jsonl$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((a, b) => a - b);
}

/** Takes the session's next number. It needs no lock of its own, since the session's store holds one. */
export class TranscriptStore implements LogStore {
  readonly id: number;
  readonly #file: number;
  readonly #owner: LogStore;
  #unwritten = "";

  constructor(workspace: string, session: string, owner: LogStore) {
    this.#owner = owner;
    try {
      const folder = makeFolder(workspace, `${SESSIONS}/${session}`);
      const { id, file } = createFrom(folder, (transcriptIds(workspace, session).at(-1) ?? 0) + 1);
      this.id = id;
      this.#file = file;
    } catch (error) {
      throw unwritable(error);
    }
  }

  append(entry: Entry): void {
    this.#unwritten += `${lineOf(entry)}\n`;
  }

  /** The session's log goes first: after a crash, it is what tells the model that a subagent was at work. */
  flush(): void {
    this.#owner.flush();
    this.#write();
  }

  keep(text: string): string {
    return this.#owner.keep(text);
  }

  /** Throws when the last entries cannot be kept. */
  close(): void {
    try {
      this.#write();
    } finally {
      closeSync(this.#file);
    }
  }

  #write(): void {
    try {
      writeFileSync(this.#file, this.#unwritten);
      this.#unwritten = "";
    } catch (error) {
      throw unwritable(error);
    }
  }
}

function createFrom(folder: string, first: number): { id: number; file: number } {
  for (let id = first; ; id++) {
    try {
      return { id, file: openSync(join(folder, `sub-${id}.jsonl`), "ax", 0o600) };
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
  }
}

function unwritable(error: unknown): LogError {
  const cure = `Make ${SESSIONS} a writable folder with room in it.`;
  return new LogError(`Cannot write the subagent's transcript (${messageOf(error)}). ${cure}`);
}
