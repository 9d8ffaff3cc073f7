// Joins the sandbox's private loopback to the user's, a port at a time and in both directions.
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { withPort } from "#guards/addresses.ts";
import { codeOf } from "#guards/errors.ts";
import { join } from "#system/network/proxy/streams.ts";
import type { SandboxServer } from "#system/process/connections.ts";
import type { InsideSockets } from "./inside-sockets.ts";
import type { Endpoint } from "./tables.ts";

export const keyOf = ({ address, port }: Endpoint): string => withPort(address, port);

/** Listens on the user's loopback for each server in the sandbox, at the same address and port. */
export class ForwardedPorts {
  readonly #inside: () => Promise<InsideSockets>;
  readonly #forwards = new Map<string, Endpoint & { server?: Server; failure?: string }>();

  constructor(inside: () => Promise<InsideSockets>) {
    this.#inside = inside;
  }

  get servers(): (SandboxServer & { failure?: string })[] {
    const all = [...this.#forwards.values()];
    return [...new Set(all.map(({ port }) => port))].map((port) => {
      const failure = all.find((forward) => forward.port === port && forward.failure)?.failure;
      return { port, taken: failure !== undefined, failure };
    });
  }

  has(endpoint: Endpoint): boolean {
    return this.#forwards.get(keyOf(endpoint))?.server !== undefined;
  }

  /** A port that was taken is tried again. */
  async set(wanted: readonly Endpoint[]): Promise<void> {
    const keys = new Set(wanted.map(keyOf));
    for (const [key, { server }] of this.#forwards) {
      if (keys.has(key)) continue;
      server?.close();
      this.#forwards.delete(key);
    }
    for (const endpoint of wanted) if (!this.has(endpoint)) await this.#open(endpoint);
  }

  async #open({ address, port }: Endpoint): Promise<void> {
    const accept = (client: Socket): void =>
      void this.#inside().then(
        (inside) => join(client, inside.connect(address, port), inside.relay),
        () => client.destroy(),
      );
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) =>
      accept(client.on("error", () => {})),
    ).unref();
    const outcome = await once(server.listen({ host: address, port }), "listening").then(
      () => ({ server }),
      // A machine without IPv6 still gets the IPv4 side.
      (error) => (codeOf(error) === "EADDRNOTAVAIL" ? {} : { failure: codeOf(error) }),
    );
    this.#forwards.set(keyOf({ address, port }), { address, port, ...outcome });
  }
}

/** Listens on the sandbox's loopback in the place of servers on the user's. */
export class OpenedPorts {
  readonly #inside: () => Promise<InsideSockets>;
  readonly #accept: (client: Socket, to: Endpoint) => void;
  readonly #servers = new Map<string, Server>();

  constructor(inside: () => Promise<InsideSockets>, accept: (client: Socket, to: Endpoint) => void) {
    this.#inside = inside;
    this.#accept = accept;
  }

  get size(): number {
    return this.#servers.size;
  }

  has(endpoint: Endpoint): boolean {
    return this.#servers.has(keyOf(endpoint));
  }

  async set(wanted: readonly Endpoint[]): Promise<void> {
    const keys = new Set(wanted.map(keyOf));
    for (const [key, server] of this.#servers) {
      if (keys.has(key)) continue;
      server.close();
      this.#servers.delete(key);
    }
    for (const endpoint of wanted) {
      if (this.has(endpoint)) continue;
      const inside = await this.#inside();
      try {
        const server = inside.listen(endpoint.address, endpoint.port, (client) => this.#accept(client, endpoint));
        this.#servers.set(keyOf(endpoint), server);
      } catch (error) {
        // A server in the sandbox has the port, and comes first.
        if (!["EADDRINUSE", "EADDRNOTAVAIL"].includes(codeOf(error))) throw error;
      }
    }
  }
}
