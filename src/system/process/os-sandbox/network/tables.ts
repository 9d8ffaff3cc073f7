// What /proc says of TCP sockets, and of the processes in the sandbox that hold them.
import { readlinkSync } from "node:fs";
import ipaddr from "ipaddr.js";
import { entriesOf, textOf } from "../paths.ts";

/** Names the command that a process belongs to. It is a secret, since it stands for that command's grant. */
export const COMMAND_VARIABLE = "CST_SANDBOX_COMMAND";

const LISTENING = "0A";
const ACCEPTING = "00010000";
const ANY = ["0.0.0.0", "::"];

export interface Endpoint {
  address: string;
  port: number;
}

interface Row extends Endpoint {
  remotePort: number;
  state: string;
  inode: string;
}

/** `pid` picks the network namespace. */
function rowsOf(pid: number | "self", wanted: string): Row[] {
  return ["tcp", "tcp6"]
    .flatMap((table) => textOf(`/proc/${pid}/net/${table}`).split("\n"))
    .filter((line) => line.includes(wanted))
    .map((line) => {
      const [, local = "", remote = "", state = "", , , , , , inode = ""] = line.trim().split(/\s+/);
      const [address = "", port = ""] = local.split(":");
      return {
        address: ipaddr.process(ipaddr.fromByteArray([...Buffer.from(address, "hex").swap32()]).toString()).toString(),
        port: Number.parseInt(port, 16),
        remotePort: Number.parseInt(remote.slice(-4), 16),
        state,
        inode,
      };
    });
}

/** Those that loopback reaches, each under the loopback addresses that lead to it. */
export function listenersOf(pid: number | "self"): (Endpoint & { inode: string })[] {
  return rowsOf(pid, `:0000 ${LISTENING} `).flatMap(({ address, port, inode }) => {
    const addresses = address === "::" ? ["127.0.0.1", "::1"] : ANY.includes(address) ? ["127.0.0.1"] : [address];
    return addresses.filter(isLoopback).map((reached) => ({ address: reached, port, inode }));
  });
}

export function isLoopback(address: string): boolean {
  return address === "::1" || address.startsWith("127.");
}

/** Much quicker than listing them. */
export function socketCount(pid: number): number {
  const counts = ["sockstat", "sockstat6"].map((file) => /TCP6?: inuse (\d+)/.exec(textOf(`/proc/${pid}/net/${file}`)));
  return counts.reduce((sum, count) => sum + Number(count?.[1] ?? 0), 0);
}

/** The processes of a sandbox, seen through its holder's /proc. */
export class SandboxProcesses {
  readonly #holder: number;
  readonly #proc: string;

  constructor(holder: number) {
    this.#holder = holder;
    this.#proc = `/proc/${holder}/root/proc`;
  }

  /** The commands that have a process left. */
  commands(): Set<string> {
    return new Set(this.#pids().flatMap((pid) => this.#commandIn(pid) ?? []));
  }

  /** The inodes of all their sockets. */
  sockets(): Set<string> {
    return new Set(this.#pids().flatMap((pid) => this.#socketsOf(pid)));
  }

  /** Whether the Unix socket at `path` is theirs. It shows among the machine's when a command with the network made it. */
  listensAt(path: string): boolean {
    // A container's runtime puts sockets there that are not listed, so that a listed one may be a namesake.
    if (path.startsWith("/run/")) return false;
    const lines = textOf("/proc/net/unix").split("\n");
    const listening = lines.filter((line) => line.endsWith(` ${path}`) && line.includes(` ${ACCEPTING} `));
    const held = this.sockets();
    // Every one, since a command could bind the same name in a view of its own.
    return listening.length > 0 && listening.every((line) => held.has(line.split(/\s+/)[6] ?? ""));
  }

  /** The command whose process has connected from the port `from` to the port `to`. */
  clientOf(from: number, to: number): string | undefined {
    const hex = from.toString(16).toUpperCase().padStart(4, "0");
    const row = rowsOf(this.#holder, `:${hex} `).find(({ port, remotePort }) => port === from && remotePort === to);
    let pid = row && this.#pids().findLast((candidate) => this.#socketsOf(candidate).includes(row.inode));
    // A process may have been started with an empty environment.
    for (; pid && pid !== "0"; pid = /^PPid:\s*(\d+)/m.exec(textOf(`${this.#proc}/${pid}/status`))?.[1]) {
      const command = this.#commandIn(pid);
      if (command) return command;
    }
    return undefined;
  }

  #pids(): string[] {
    return entriesOf(this.#proc).flatMap(({ name }) => (/^\d+$/.test(name) ? name : []));
  }

  #commandIn(pid: string): string | undefined {
    return new RegExp(`(?:^|\0)${COMMAND_VARIABLE}=([^\0]+)`).exec(textOf(`${this.#proc}/${pid}/environ`))?.[1];
  }

  #socketsOf(pid: string): string[] {
    const folder = `${this.#proc}/${pid}/fd`;
    return entriesOf(folder).flatMap(({ name }) => {
      try {
        return /^socket:\[(\d+)\]$/.exec(readlinkSync(`${folder}/${name}`))?.[1] ?? [];
      } catch {
        // It has been closed meanwhile.
        return [];
      }
    });
  }
}
