import { closeSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { HandOver } from "#system/network/proxy/streams.ts";
import { internalCommand } from "#system/process/self.ts";
import { SocketCalls } from "./socket-calls.ts";

/** On loopback a connection is still under way only when the server's queue is full. */
const RETRY_MS = 20;

/**
 * Listens and connects on the sandbox's private loopback. A process with threads cannot enter a user namespace, so a
 * child makes the sockets there and hands them over. It also relays open connections. No command can see it.
 */
export class InsideSockets {
  readonly #calls: SocketCalls;
  #channel: number;

  private constructor(calls: SocketCalls, channel: number) {
    this.#calls = calls;
    this.#channel = channel;
  }

  /** `enter` starts a program in the sandbox's user and network namespaces. */
  static async start(enter: string[]): Promise<InsideSockets> {
    const calls = new SocketCalls();
    const [ours, theirs] = calls.pair();
    const options = { cwd: "/", env: {}, detached: true, stdin: theirs, stdout: "pipe", stderr: "pipe" } as const;
    const child = Bun.spawn([...enter, ...internalCommand("--internal-sockets")], options);
    closeSync(theirs);
    for await (const _ of child.stdout) {
      child.unref();
      return new InsideSockets(calls, ours);
    }
    closeSync(ours);
    throw new Error(
      `The sandbox's network could not start: ${(await new Response(child.stderr).text()).trim()}. See cst-ptc doctor.`,
    );
  }

  /** Connections are queued from the moment that this returns. */
  listen(address: string, port: number, accept: (client: Socket) => void): Server {
    const fd = this.#calls.request(this.#channel, address);
    this.#calls.listen(fd, address, port);
    return createServer({ allowHalfOpen: true, noDelay: true }, accept).listen({ fd }).unref();
  }

  async connect(address: string, port: number): Promise<Socket> {
    const fd = this.#calls.request(this.#channel, address);
    for (let tries = 0; !this.#calls.connect(fd, address, port); tries++) if (tries > 0) await Bun.sleep(RETRY_MS);
    // The types of `connect` leave out `fd`.
    const options: object = { fd, allowHalfOpen: true };
    return connect({ port, ...options }).setNoDelay();
  }

  /** False when the child has gone. */
  readonly relay: HandOver = (sockets) => {
    try {
      this.#calls.relay(this.#channel, sockets);
      return true;
    } catch {
      return false;
    }
  };

  /** The child ends with its input. */
  close(): void {
    if (this.#channel >= 0) closeSync(this.#channel);
    this.#channel = -1;
  }
}
