// The ways in and out of one sandbox's private network: the proxy, forwarded and opened ports, and Unix sockets.
import type { Socket } from "node:net";
import { normalHost, writtenPort } from "#guards/addresses.ts";
import { messageOf } from "#guards/errors.ts";
import { type ProxyClient, serveProxy } from "#system/network/proxy/proxy.ts";
import { dial, type HandOver, join } from "#system/network/proxy/streams.ts";
import { proxyPorts } from "#system/network/proxy/user-proxy.ts";
import type { ConnectionRules, SandboxServer } from "#system/process/connections.ts";
import { InsideSockets } from "./inside-sockets.ts";
import { ForwardedPorts, keyOf, OpenedPorts } from "./ports.ts";
import { SocketStandIns } from "./socket-stand-ins.ts";
import { COMMAND_VARIABLE, type Endpoint, isLoopback, listenersOf, SandboxProcesses, socketCount } from "./tables.ts";
import { PROXY_PORT, withProxy } from "./variables.ts";

/** How often to look for servers, while a command that has used a socket has a process left. */
const LOOK_MS = 250;
/** From when a command is prepared to when its first process has surely started. */
const START_MS = 5000;
/** A look-up goes by UDP to the machine's resolver, and opening its TCP port would not help. */
const DNS_PORT = 53;
/** How long a server lives before it is taken for more than a test's. */
const LASTING_MS = 5000;
const LOCALHOST = ["127.0.0.1", "::1"];

export interface NetworkOptions {
  onServers?(servers: SandboxServer[]): void;
}

interface NetworkPlace {
  /** The process whose namespaces the commands join. */
  holder: number;
  /** Starts a program in its user and network namespaces. */
  enter: string[];
  /** Where a name in its store is, for this process. */
  pathOf(name: string): string;
}

interface Command {
  /** The value of its `COMMAND_VARIABLE`. */
  id: string;
  rules: ConnectionRules | undefined;
  /** It runs in the user's network, not the sandbox's. */
  outside: boolean;
  /** With the user's own proxy settings. */
  env: Record<string, string>;
  prepared: number;
  /** The user's ports that it has connected to, by `keyOf`. Undefined when its connections are not seen. */
  wanted: Set<string> | undefined;
}

export interface CommandNetwork {
  /** It stays in the user's network. */
  outside: boolean;
  env: Record<string, string>;
  /** To be awaited before each of its `connect` calls goes on. */
  connecting(target: string): Promise<void> | undefined;
  /** To be told of each of its `listen` calls. */
  listening(): void;
}

export class SandboxNetwork {
  readonly standIns: SocketStandIns;
  readonly #place: NetworkPlace;
  readonly #options: NetworkOptions;
  readonly #processes: SandboxProcesses;
  readonly #forwarded = new ForwardedPorts(() => this.#inside());
  readonly #opened = new OpenedPorts(
    () => this.#inside(),
    (client, to) => this.#toUsersPort(client, to),
  );
  /** Those that use the network, or may do so unseen. By id, oldest first. */
  readonly #commands = new Map<string, Command>();
  #last: Command | undefined;
  #started: Promise<InsideSockets> | undefined;
  #handOver: HandOver | undefined;
  #stopProxy: (() => void) | undefined;
  /** What the last look found, by `keyOf`: the servers on the private loopback, and commands' on the user's. */
  #listening = { inside: new Set<string>(), outside: new Map<string, Endpoint>(), users: new Set<string>() };
  #looking: Promise<void> = Promise.resolve();
  #timer: Timer | undefined;
  /** A command may have a server. Listing sockets takes the kernel milliseconds, so it is not done otherwise. */
  #mayListen = false;
  #reported = "[]";
  /** What has been said of each port that is still in use. */
  #announced = new Map<number, string>();
  /** When each port that is still in use was first seen. */
  #firstSeen = new Map<number, number>();
  #closed = false;

  constructor(place: NetworkPlace, options: NetworkOptions) {
    this.#place = place;
    this.#options = options;
    this.#processes = new SandboxProcesses(place.holder);
    this.standIns = new SocketStandIns(place.pathOf, (client, socket) => this.#toSocket(client, socket));
  }

  /**
   * Prepares for one command. `network` is its grant where there are no `rules`. If `lazy`, it neither connects
   * nor listens without a call of `connecting` or `listening`, so nothing has to start before then.
   */
  async admit(
    env: Record<string, string>,
    { network, connections: rules }: { network: boolean; connections?: ConnectionRules },
    lazy: boolean,
  ): Promise<CommandNetwork> {
    const outside = rules ? rules.granted && rules.unlimited : network;
    const id = crypto.randomUUID();
    const wanted = lazy ? new Set<string>() : undefined;
    const command: Command = { id, rules, outside, env, prepared: performance.now(), wanted };
    const proxied = rules && !outside;
    const inUse = this.#timer !== undefined;
    if (!lazy) this.#expectServers(command);
    this.#last = command;
    if (proxied && !lazy) await this.#inside();
    // It starts while the command does. A failure is reported at the first connection.
    else if (proxied && rules.expected) this.#inside().catch(() => {});
    if (inUse || (proxied && !lazy && rules.opensLoopback)) await this.#look();
    rules?.atEnd(() => (this.#timer ? this.#look() : this.#looking).then(() => this.#announce(true)));
    return {
      outside,
      env: {
        ...(proxied ? withProxy(env, rules.expected || rules.granted || rules.allowsHosts) : env),
        [COMMAND_VARIABLE]: id,
      },
      connecting: (target) => this.#connecting(command, target),
      listening: () => this.#expectServers(command),
    };
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#timer);
    this.#stopProxy?.();
    this.standIns.close();
    this.#looking = this.#looking.then(async () => {
      await Promise.all([this.#forwarded.set([]), this.#opened.set([])]);
      (await this.#started?.catch(() => undefined))?.close();
    });
    if (this.#reported !== "[]") this.#options.onServers?.([]);
  }

  #expectServers(command: Command): void {
    this.#mayListen = true;
    this.#follow(command);
  }

  /** Looks at the sandbox from now on, until the command has ended. */
  #follow(command: Command): void {
    if (this.#closed) return;
    this.#commands.set(command.id, command);
    this.#timer ??= setInterval(() => void this.#look(), LOOK_MS).unref();
  }

  #inside(): Promise<InsideSockets> {
    this.#started ??= InsideSockets.start(this.#place.enter).then((inside) => {
      const proxy = inside.listen("127.0.0.1", PROXY_PORT, (client) => this.#toProxy(client));
      this.#handOver = inside.relay;
      this.#stopProxy = () => proxy.close();
      if (this.#closed) this.#stopProxy();
      return inside;
    });
    return this.#started;
  }

  #connecting(command: Command, target: string): Promise<void> | undefined {
    const port = writtenPort(target);
    if (port === undefined) return undefined;
    const written = normalHost(target);
    const address = { "0.0.0.0": "127.0.0.1", "::": "::1" }[written] ?? written;
    const to = { address, port };
    if (!isLoopback(address) || to.port === DNS_PORT) return undefined;
    if (command.outside) return !this.#mayListen || this.#listening.users.has(keyOf(to)) ? undefined : this.#look();
    this.#follow(command);
    if (this.#listening.inside.has(keyOf(to))) return undefined;
    if (command.wanted?.has(keyOf(to)) && this.#opened.has(to)) return undefined;
    const work = to.port === PROXY_PORT ? this.#inside() : this.#openIfAllowed(command, to);
    return work.then(
      () => {},
      (error) => command.rules?.notice(messageOf(error)),
    );
  }

  /** When nothing in the sandbox listens there and the user's machine does, the rules or the user decide. */
  async #openIfAllowed({ rules, wanted }: Command, to: Endpoint): Promise<void> {
    await this.#look();
    const key = keyOf(to);
    const { inside, outside } = this.#listening;
    // A client of localhost tries both addresses, and must find the sandbox's own server at whichever it has.
    const keys = LOCALHOST.includes(to.address) ? LOCALHOST.map((address) => keyOf({ ...to, address })) : [key];
    if (!rules || keys.some((own) => inside.has(own) || outside.has(own))) return;
    if (!listenersOf("self").some((listener) => keyOf(listener) === key) || this.#forwarded.has(to)) return;
    if (await rules.refusal({ host: to.address, port: to.port })) return;
    wanted?.add(key);
    await this.#look();
  }

  /** One look at a time. It never rejects. */
  #look(): Promise<void> {
    this.#looking = this.#looking
      .then(() => (this.#closed ? undefined : this.#update()))
      .catch((error) => this.#last?.rules?.notice(`The sandbox's ports could not be forwarded. ${messageOf(error)}`));
    return this.#looking;
  }

  async #update(): Promise<void> {
    const commands = this.#livingCommands();
    const ours = this.#opened.size + (this.#stopProxy ? 1 : 0);
    const anyInside = this.#mayListen && socketCount(this.#place.holder) > ours;
    const inside = (anyInside ? listenersOf(this.#place.holder) : []).filter(
      (listener) => listener.port !== PROXY_PORT && !this.#opened.has(listener),
    );
    await this.#forwarded.set(inside);

    const opening = commands.filter(
      ({ rules, outside, wanted }) => !outside && (wanted ? wanted.size > 0 : rules?.opensLoopback),
    );
    const anyOutside = commands.some(({ outside }) => outside);
    const all = anyOutside || opening.length > 0 ? listenersOf("self") : [];
    const users = all.filter((listener) => !this.#forwarded.has(listener));
    const held = anyOutside ? this.#processes.sockets() : new Set();
    const outside = users.filter(({ inode }) => held.has(inode));
    const allowed = users.filter((to) =>
      opening.some(({ rules, wanted }) => wanted?.has(keyOf(to)) ?? rules?.allows({ host: to.address, port: to.port })),
    );
    // A server of a command with the network needs a way in only for a command without.
    await this.#opened.set([...(commands.some((command) => !command.outside) ? outside : []), ...allowed]);
    this.#listening = {
      inside: new Set(inside.map(keyOf)),
      outside: new Map(outside.map((listener) => [keyOf(listener), listener])),
      users: new Set(all.map(keyOf)),
    };

    this.#announce(false);
    const servers = this.#servers().map(({ port, taken }) => ({ port, taken }));
    if (JSON.stringify(servers) !== this.#reported) this.#options.onServers?.(servers);
    this.#reported = JSON.stringify(servers);
    if (this.#commands.size > 0 || servers.length > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#mayListen = false;
  }

  /** Forgets those that have ended. */
  #livingCommands(): Command[] {
    const alive = this.#processes.commands();
    for (const [id, { rules, prepared }] of this.#commands) {
      const starting = rules ? rules.running : performance.now() - prepared < START_MS;
      if (!starting && !alive.has(id)) this.#commands.delete(id);
    }
    return [...this.#commands.values()];
  }

  #servers(): (SandboxServer & { failure?: string })[] {
    const outside = new Set([...this.#listening.outside.values()].map(({ port }) => port));
    const forwarded = this.#forwarded.servers.filter(({ port }) => !outside.has(port));
    return [...forwarded, ...[...outside].map((port) => ({ port, taken: false }))].sort((a, b) => a.port - b.port);
  }

  /** A test's servers come and go, so one is announced only if it outlasts the call, or lasts and cannot be reached. */
  #announce(callEnds: boolean): void {
    const before = this.#announced;
    const [seen, now] = [this.#firstSeen, performance.now()];
    this.#announced = new Map();
    this.#firstSeen = new Map();
    for (const { port, failure } of this.#forwarded.servers) {
      const since = seen.get(port) ?? now;
      this.#firstSeen.set(port, since);
      const due = callEnds || (failure && now - since >= LASTING_MS);
      const text = announcement(port, failure);
      const known = before.get(port) === text;
      if (!known && due) this.#last?.rules?.notice(text);
      if (known || due) this.#announced.set(port, text);
    }
  }

  /** The rules of the command that made the connection. One that cannot be told is judged as a command with no grant. */
  #commandOf(client: Socket): Command | undefined {
    const inside = [...this.#commands.values()].filter(({ outside, rules }) => rules && !outside);
    if (this.#commands.size === 1 && !inside[0]?.rules?.granted) return inside[0];
    const id = this.#processes.clientOf(client.remotePort ?? 0, client.localPort ?? 0);
    return this.#commands.get(id ?? "") ?? inside.findLast(({ rules }) => !rules?.granted);
  }

  #toProxy(client: Socket): void {
    const { rules, env = {} } = this.#commandOf(client) ?? {};
    const proxyClient: ProxyClient = {
      env,
      handOver: this.#handOver,
      refusal: async (destination) =>
        rules ? rules.refusal(destination) : "The sandbox cannot tell which command made this connection.",
      own: async ({ host, port }) => {
        await this.#look();
        const addresses = host === "localhost" ? LOCALHOST : [host];
        const key = (address: string): string => keyOf({ address, port });
        const inside = addresses.find((address) => this.#listening.inside.has(key(address)));
        if (inside) return (await this.#inside()).connect(inside, port);
        const outside = addresses.find((address) => this.#listening.outside.has(key(address)));
        return outside ? dial({ host: outside, port }) : undefined;
      },
    };
    void serveProxy(client, proxyClient);
  }

  #toUsersPort(client: Socket, to: Endpoint): void {
    const target = { host: to.address, port: to.port };
    const isCommands = this.#listening.outside.has(keyOf(to));
    const command = isCommands ? undefined : this.#commandOf(client);
    if (isCommands) void join(client, dial(target), this.#handOver);
    // A tool's own settings may name the user's proxy, which would take it past the rules.
    else if (command && proxyPorts(command.env).includes(to.port)) this.#toProxy(client);
    else void join(client, dialIfAllowed(command, target), this.#handOver);
  }

  /** A grant does not open sockets, so it matters little which command connects: the newest one's call decides. */
  #toSocket(client: Socket, socket: string): void {
    const isCommands = this.#processes.listensAt(socket);
    void join(client, isCommands ? dial({ path: socket }) : dialIfAllowed(this.#last, { socket }));
  }
}

async function dialIfAllowed(
  command: Command | undefined,
  target: Parameters<ConnectionRules["refusal"]>[0],
): Promise<Socket | undefined> {
  if (!command?.rules || (await command.rules.refusal(target))) return undefined;
  return dial("socket" in target ? { path: target.socket } : target);
}

function announcement(port: number, failure: string | undefined): string {
  if (!failure) return `The sandbox's server on port ${port} is open to the user at localhost:${port}.`;
  const why = failure === "EADDRINUSE" ? "is taken by another program" : `cannot be opened (${failure})`;
  return `Port ${port} ${why} on the user's machine, so they cannot reach the sandbox's server there. Use another port.`;
}
