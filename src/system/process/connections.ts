// What the OS sandbox asks about a command's connections, and what it tells of its servers.
import type { Destination } from "#guards/connections.ts";

/** The policy's say over the connections of one call's commands. It outlives the call, as a background job does. */
export interface ConnectionRules {
  /** The command has the network, so it may reach whatever no rule objects to. */
  readonly granted: boolean;
  /** The command line names a host, or a program that is known to use the network. */
  readonly expected: boolean;
  /** No rule could object to any host, so a grant needs no proxy. */
  readonly unlimited: boolean;
  /** A rule or a saved answer allows some host. */
  readonly allowsHosts: boolean;
  /** The Unix sockets that are open, by their real paths. */
  readonly sockets: readonly string[];
  /** False when `allows` is false for every port of the user's machine. */
  readonly opensLoopback: boolean;
  /** The call that started the command has not ended. */
  readonly running: boolean;
  /** A connection of this call has been refused. */
  readonly refusedAny?: boolean;
  /** Gives the network to the commands that the call starts from now on. */
  grant?(): void;
  /** How long questions have waited for the user so far. */
  readonly askedMs: number;
  /** Without asking or logging. */
  allows(destination: Destination): boolean;
  /** Asks the user if need be. Resolves to why the connection is refused, or to nothing when it may be made. */
  refusal(destination: Destination | { socket: string }): Promise<string | undefined>;
  /** For the model and the user. */
  notice(text: string): void;
  /** `work` runs just before the call ends. */
  atEnd(work: () => Promise<void>): void;
}

/** A port that a sandboxed command listens on. */
export interface SandboxServer {
  port: number;
  /** It could not be opened on the user's loopback, usually since another program has it. */
  taken: boolean;
}
