import { closeSync } from "node:fs";
import { codeOf } from "#guards/errors.ts";
import { BoundedText } from "./bounded-text.ts";
import type { Aftermath, Confinement, Launch } from "./confinement.ts";
import { Groups } from "./group.ts";
import { type Launcher, startFolder } from "./launcher.ts";
import { limitedProgress, readText } from "./output-text.ts";
import { drain, openPipe, type Pipe } from "./pipes.ts";
import { apart } from "./platform.ts";
import type { Command, CommandOutcome, Shell } from "./shell.ts";

/** For each of stdout and stderr. */
const MOST_CHARACTERS = 8 * 2 ** 20;
const TIMED_OUT = 124;
/** From SIGTERM to SIGKILL. A person who cancels is waiting, so that one is short. */
const GRACE_MS = { timeout: 1000, cancel: 50 };
/** How long to wait, after the shell's exit, for pipes that a background process may hold for ever. */
const LINGER_MS = 150;
const RECHECK_MS = 20;

interface ShellSettings {
  launcher: Launcher;
  timeoutSeconds: number;
}

export class LocalShell implements Shell {
  readonly #settings: ShellSettings;
  readonly #groups = new Groups();

  constructor(settings: ShellSettings) {
    this.#settings = settings;
  }

  async run(command: Command): Promise<CommandOutcome> {
    const { signal } = command;
    signal.throwIfAborted();
    const started = await this.#settings.launcher.start(command, command.job?.mayWrite ?? false, (launch) => {
      signal.throwIfAborted();
      return spawn(launch, command, outputPipes());
    });
    const { child } = started;
    let listening = true;
    const [stdout, stderr] = [new BoundedText(MOST_CHARACTERS), new BoundedText(MOST_CHARACTERS)];
    const progress = limitedProgress(command.onOutput);
    const into = (collected: BoundedText) => (text: string) => {
      if (!listening) return;
      collected.add(text);
      progress(text);
      command.job?.onText(text);
    };
    const signalGroup = this.#groups.add(child.pid, child.exited);
    const drained = Promise.all([
      readText(copied(child.stdout, command.streams?.stdout), into(stdout)),
      readText(copied(child.stderr, command.streams?.stderr), into(stderr)),
      child.exited,
    ]);

    command.job?.onStart();
    const ending = await firstEnding(child.exited, command.timeoutSeconds ?? this.#settings.timeoutSeconds, command);
    if (ending !== "exit") {
      signalGroup("SIGTERM");
      await atMost(GRACE_MS[ending], drained);
      signalGroup("SIGKILL");
    }
    const exitCode = await child.exited;
    if (ending !== "cancel") await atMost(LINGER_MS, drained);
    listening = false;
    signal.throwIfAborted();
    const timedOut = ending === "timeout";
    const result = {
      exitCode: timedOut ? TIMED_OUT : exitCode,
      stdout: stdout.toString(),
      stderr: stderr.toString(),
      timedOut,
      ...((stdout.truncated || stderr.truncated) && { truncated: true }),
    };
    const blocked = command.confinement && this.#settings.launcher.blocked(result, command.confinement);
    const attempts = started.attempts();
    return { ...result, ...blocked, ...(attempts && { attempts }) };
  }

  warm(confinement: () => Confinement | undefined): void {
    this.#settings.launcher.warm(confinement);
  }

  hiddenReads(): string[] {
    return this.#settings.launcher.hiddenReads();
  }

  aftermath(): Promise<Aftermath> {
    return this.#settings.launcher.aftermath();
  }

  close(): void {
    this.#groups.kill();
  }
}

interface Child {
  pid: number;
  exited: Promise<number>;
  stdout: AsyncIterable<Uint8Array>;
  stderr: AsyncIterable<Uint8Array>;
}

async function* copied(chunks: Child["stdout"], copy?: (bytes: Uint8Array) => void): AsyncGenerator<Uint8Array> {
  for await (const bytes of chunks) {
    copy?.(bytes);
    yield bytes;
  }
}

/**
 * One for stdout and one for stderr. Bun gives a child sockets in place of pipes. On Linux a socket cannot be opened by
 * name, so a script's `echo failed > /dev/stderr` would itself fail.
 */
function outputPipes(): [Pipe, Pipe] | undefined {
  const [stdout, stderr] = [openPipe(), openPipe()];
  return stdout && stderr && [stdout, stderr];
}

function spawn(
  { argv, env, verbatim, channel, cwd }: Launch,
  command: Command,
  pipes: [Pipe, Pipe] | undefined,
): Child {
  const stdin = command.streams ? "inherit" : "ignore";
  // Detached, it leads its own group and has no terminal: it can be ended as a whole, and cannot prompt.
  const options = { cwd: cwd ?? startFolder(command.cwd), env, ...apart(), windowsVerbatimArguments: verbatim };
  try {
    if (!pipes) return Bun.spawn(argv, { ...options, stdin, stdout: "pipe", stderr: "pipe" });
    const { pid, exited } = Bun.spawn(argv, {
      ...options,
      stdio: [stdin, pipes[0].write, pipes[1].write, ...(channel ? [channel] : [])],
    });
    return { pid, exited, stdout: drain(pipes[0]), stderr: drain(pipes[1]) };
  } catch (error) {
    for (const { read } of pipes ?? []) closeSync(read);
    if (codeOf(error) !== "E2BIG") throw error;
    throw new Error("The command is too long for the system. Write it to a script file, and run that.");
  } finally {
    for (const { write } of pipes ?? []) closeSync(write);
  }
}

type Ending = "exit" | "timeout" | "cancel";

/** The time that the user takes over a question about a connection does not count. */
function firstEnding(exited: Promise<number>, seconds: number, { signal, confinement, job }: Command): Promise<Ending> {
  const { promise, resolve } = Promise.withResolvers<Ending>();
  const cancel = (): void => resolve("cancel");
  const began = performance.now();
  const expire = (): void => {
    if (job?.isUntimed()) return;
    const left = seconds * 1000 + (confinement?.connections?.askedMs ?? 0) - (performance.now() - began);
    if (left > 1) timer = setTimeout(expire, Math.max(left, RECHECK_MS));
    else resolve("timeout");
  };
  let timer = setTimeout(expire, seconds * 1000);
  signal.addEventListener("abort", cancel);
  exited.then(() => resolve("exit"));
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  });
}

function atMost(ms: number, work: Promise<unknown>): Promise<unknown> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, ms);
  return Promise.race([work, promise]).finally(() => clearTimeout(timer));
}
