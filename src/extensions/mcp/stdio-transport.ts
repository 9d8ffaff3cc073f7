// The client's own stdio transport ends only the process it started, and `npx` or a shell is seldom the server itself.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { codeOf, messageOf } from "#guards/errors.ts";
import { startProgram } from "#system/process/start-program.ts";
import type { OwnSandbox } from "../own-sandbox.ts";
import { endWithParent } from "./end-with-parent.ts";
import type { StdioAddress } from "./entry.ts";

const MOST_MESSAGE_MB = 32;
/** After the server exits, for the last of its output: a child of its own may hold the pipes open. */
const DRAIN_MS = 200;

/** A server's process, in a group of its own. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why it ended, when it ended by itself. */
  ending: string | undefined;
  readonly #address: StdioAddress;
  readonly #onStderr: (text: string) => void;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MOST_MESSAGE_MB * 2 ** 20 });
  readonly #sandbox: OwnSandbox | undefined;
  #child: ChildProcessWithoutNullStreams | undefined;
  #endGroup: (() => void) | undefined;

  /** `address.env` is the whole of its environment. */
  constructor(address: StdioAddress, onStderr: (text: string) => void, sandbox?: OwnSandbox) {
    this.#sandbox = sandbox;
    this.#address = address;
    this.#onStderr = onStderr;
  }

  async start(): Promise<void> {
    const { argv, env, cwd } = this.#address;
    const [program = ""] = argv;
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`its cwd, ${cwd}, is not a folder`);
    const plain = { argv, env: { ...env, PWD: cwd } };
    const launch = this.#sandbox ? await this.#sandbox.confine(plain, cwd) : plain;
    try {
      const child = startProgram(launch.argv, cwd, launch.env);
      if (child.pid !== undefined) this.#watch(child, child.pid);
      await once(child, "spawn");
    } catch (error) {
      throw new Error(startFailure(program, error));
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#child) throw new Error("it is not running");
    this.#child.stdin.write(serializeMessage(message));
  }

  /** It does all its work synchronously, so it is safe in an exit handler. */
  async close(): Promise<void> {
    this.#sandbox?.close();
    const child = this.#child;
    if (!child) return;
    this.#child = undefined;
    child.stdin.end();
    this.#endGroup?.();
    child.stdout.destroy();
    child.stderr.destroy();
    child.unref();
    this.onclose?.();
  }

  #watch(child: ChildProcessWithoutNullStreams, pid: number): void {
    this.#child = child;
    this.#endGroup = endWithParent(pid, new Promise((exited) => child.once("exit", exited)));
    // A broken pipe is followed by the exit, which says more.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.stderr.setEncoding("utf8").on("data", this.#onStderr);
    child.on("exit", (code, signal) => {
      this.ending ??= signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
      setTimeout(() => this.close(), DRAIN_MS).unref();
    });
    child.on("close", () => this.close());
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.ending = `it sent a message of over ${MOST_MESSAGE_MB} MB`;
      this.close();
      return;
    }
    for (let message = this.#next(); message; message = this.#next()) this.onmessage?.(message);
  }

  #next(): JSONRPCMessage | null {
    for (;;) {
      try {
        return this.#buffer.readMessage();
      } catch {
        // JSON that is no message, such as a line of the server's log.
      }
    }
  }
}

function startFailure(program: string, error: unknown): string {
  if (codeOf(error) === "EACCES") return `${program} is not executable`;
  if (codeOf(error) !== "ENOENT") return messageOf(error);
  return /\s/.test(program) ? `"${program}" is not found (arguments go in args)` : `${program} is not found`;
}
