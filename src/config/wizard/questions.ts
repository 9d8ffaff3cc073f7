import type { Connection, Fetch } from "#model/providers/provider.ts";
import type { Environment } from "#system/process/environment.ts";

export interface Choice {
  value: string;
  label: string;
}

export interface PickOptions {
  /** The value that a bare Enter picks. */
  preferred?: string;
  /** A value that is not among the choices may be typed. */
  open?: boolean;
}

/** What a front end provides. It abandons the steps by rejecting, and then nothing has been saved. */
export interface Questions {
  pick(question: string, choices: readonly Choice[], options?: PickOptions): Promise<string>;
  /** An empty answer gives `preferred`. `signal` takes the question back, and then this rejects. */
  text(question: string, preferred?: string, signal?: AbortSignal): Promise<string>;
  /** Never shown. It may be empty. */
  secret(question: string): Promise<string>;
  say(line: string): void;
}

export interface Wizard {
  ask: Questions;
  env: Environment;
  /** The folder of settings.json and the credentials. */
  config: string;
  modelFetch(connection: Connection, env: Environment): Fetch;
  signal?: AbortSignal;
}
