// A plugin's resident worker: started on first use, asked one thing at a time, and never asked the same thing twice.

import { isFields } from "#guards/fields.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import type { Launcher } from "./launch.ts";
import { PROTOCOL_VERSION, type WorkerEntry } from "./manifest.ts";
import { bounded, excerpt, type Form } from "./protocol.ts";
import { type Exchange, MOST_FRAME_BYTES, MOST_FRAME_MIB, WorkerProcess } from "./worker-process.ts";

const CALL_SECONDS = 15;

export interface Request<Value> extends Pick<Exchange, "signal" | "onPiece"> {
  method: string;
  params: object;
  form: Form<Value>;
}

/** A plugin's worker, or a stand-in that always fails. A rejection names the plugin and the cause. */
export interface Answerer {
  name: string;
  ask<Value>(request: Request<Value>): Promise<Value>;
}

export class PluginWorker implements Answerer {
  readonly name: string;
  readonly #launcher: Launcher;
  readonly #seconds: number;
  #process: WorkerProcess | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #lastId = 0;

  constructor(
    launcher: Launcher,
    readonly entry: WorkerEntry,
    seconds = CALL_SECONDS,
  ) {
    this.name = launcher.plugin.name;
    this.#launcher = launcher;
    this.#seconds = seconds;
  }

  ask<Value>(request: Request<Value>): Promise<Value> {
    const answer = this.#queue.then(() => this.#askNow(request));
    this.#queue = answer.catch(() => {});
    // A caller that cancels does not wait for those before it in the queue.
    return unlessAborted(answer, request.signal);
  }

  close(): void {
    this.#process?.kill("was closed");
  }

  async #askNow<Value>({ method, params, form, signal, onPiece }: Request<Value>): Promise<Value> {
    signal.throwIfAborted();
    const failure = (why: string): Error => new Error(`The plugin ${this.name} failed at ${method}: ${why}`);
    const id = ++this.#lastId;
    const line = `${JSON.stringify({ protocol: PROTOCOL_VERSION, id, method, params })}\n`;
    if (Buffer.byteLength(line) > MOST_FRAME_BYTES)
      throw failure(`the request is over ${MOST_FRAME_MIB} MiB, so it was not sent. Give it less at a time.`);

    const worker = await this.#started();
    signal.throwIfAborted();
    const outcome = await worker.exchange({ id, line, seconds: this.#seconds, signal, onPiece });
    if ("fault" in outcome) {
      const stderr = outcome.stderr && `\n${outcome.stderr}`;
      throw failure(
        `its worker ${outcome.fault}. This is not tried again; the next call starts a new worker.${stderr}`,
      );
    }
    const { result, error } = outcome.frame;
    if (error !== undefined && error !== null) throw failure(bounded(wordsOf(error)));
    const value = form.read(result);
    if (value !== undefined) return value;
    worker.kill("answered wrongly");
    throw failure(`it answered ${excerpt(JSON.stringify(result ?? null))}. Mend it to answer ${form.wanted}.`);
  }

  async #started(): Promise<WorkerProcess> {
    if (!this.#process?.isUsable)
      this.#process = new WorkerProcess(await this.#launcher.worker(this.entry.command, this.entry.env));
    return this.#process;
  }
}

function wordsOf(error: unknown): string {
  const words = isFields(error) ? (error.message ?? error) : error;
  return typeof words === "string" ? words : JSON.stringify(words);
}
