import { createServer, type Server, type Socket } from "node:net";

/**
 * Programs try these of their own accord and do without them, or they would let a command act as the user outside the
 * sandbox. They are opened only by `sandbox.sockets`, never by a question.
 */
const NEVER_ASKED =
  /\/(bus|system_bus_socket|wayland-\d+|pipewire-[^/]*|log)$|\/(\.X11-unix|\.ICE-unix|systemd|pulse|at-spi|keyring|gnupg|\.gnupg|tmux-\d+|ssh-[^/]*|udev|avahi-daemon)\/|agent[^/]*$|\/vscode-[^/]*$/;
/** Each costs a descriptor. */
const MOST = 64;

/** Sockets of ours to mount over the machine's, so that a connection waits for a decision and is then passed on. */
export class SocketStandIns {
  readonly #pathOf: (name: string) => string;
  readonly #accept: (client: Socket, socket: string) => void;
  readonly #made = new Map<string, { name: string; server: Server }>();

  /** `pathOf` says where a name in the holder's store is, for this process. */
  constructor(pathOf: (name: string) => string, accept: (client: Socket, socket: string) => void) {
    this.#pathOf = pathOf;
    this.#accept = accept;
  }

  /** Its name in the store. Undefined for a socket that is simply closed. */
  for(socket: string): string | undefined {
    if (!this.#made.has(socket) && this.#made.size < MOST && !NEVER_ASKED.test(socket)) {
      const name = `socket-${this.#made.size}`;
      const server = createServer({ allowHalfOpen: true }, (client) => this.#accept(client, socket));
      this.#made.set(socket, { name, server: server.listen(this.#pathOf(name)).unref() });
    }
    return this.#made.get(socket)?.name;
  }

  close(): void {
    for (const { server } of this.#made.values()) server.close();
  }
}
