import { constants } from "node:os";
import { codeOf } from "#guards/errors.ts";
import { BoundedText } from "../bounded-text.ts";
import type { Launch } from "../confinement.ts";
import { startFolder } from "../launcher.ts";
import { apart } from "../platform.ts";
import { startFailure } from "../shell.ts";
import type {
  Terminal,
  TerminalOutput,
  TerminalRead,
  TerminalSize,
  TerminalStart,
  TypedCommands,
} from "../terminals.ts";
import { holdTree } from "../windows/tree.ts";
import { OutputMatcher, patternOf } from "./output-matcher.ts";
import { sessionProcesses, shellsAmong, signalEach, withoutWrappers } from "./processes.ts";
import { Screen } from "./screen.ts";
import { Typing } from "./typing.ts";

const MOST_CHARACTERS = 2 ** 20;
const POLL_MS = 20;
/** The silence that ends a read: after some output, and when there has been none but an echo. */
const SILENCE_MS = { afterOutput: 300, afterInput: 1000, atStart: 3000 };
/** From SIGHUP to SIGKILL, and from the exit to the last output. */
const GRACE_MS = 300;
const ECHO = 0o10;
const LINE_MODE = process.platform === "linux" ? 0o2 : 0o400;

interface Settings {
  id: string;
  start: TerminalStart;
  launch: Launch;
  timeoutSeconds: number;
  /** Called once the exit has been reported. */
  onDone(): void;
}

export class LocalTerminal implements Terminal {
  readonly id: string;
  readonly start: TerminalStart;
  readonly #settings: Settings;
  readonly #child: Bun.Subprocess;
  readonly #screen: Screen;
  readonly #typing = new Typing();
  readonly #drained = Promise.withResolvers<void>();
  readonly #ended: Promise<void>;
  #unread = new BoundedText(MOST_CHARACTERS);
  /** Output that came while nobody was reading, for the next read to stream. */
  #unstreamed = new BoundedText(MOST_CHARACTERS);
  #reader?: { onOutput(text: string): void; matcher?: OutputMatcher };
  #lastOutputAt = 0;
  #everRead = false;
  #closing = false;
  #killed = false;
  /** On Windows, whose processes are not looked into. */
  readonly #endTree: (() => void) | undefined;
  #exitCode?: number;

  constructor(settings: Settings) {
    const { id, start, launch } = settings;
    this.id = id;
    this.start = start;
    this.#settings = settings;
    this.#screen = new Screen({ cols: start.cols ?? 200, rows: start.rows ?? 50 }, (text) => {
      this.#unread.add(text);
      this.#reader?.matcher?.scrolledOff(text);
    });
    const decoder = new TextDecoder();
    this.#child = spawn(launch, launch.cwd ?? startFolder(start.cwd), {
      ...this.#screen.size,
      data: (_, bytes) => this.#received(decoder.decode(bytes, { stream: true })),
      exit: () => this.#drained.resolve(),
    });
    if (process.platform === "win32") this.#endTree = holdTree(this.#child.pid, this.#child.exited);
    this.#ended = this.#child.exited.then((exitCode) => this.#exited(exitCode));
  }

  get pid(): number {
    return this.#child.pid;
  }

  get exited(): Promise<unknown> {
    return this.#child.exited;
  }

  get running(): boolean {
    return this.#exitCode === undefined;
  }

  commandsFor(input: string): TypedCommands | undefined {
    if (!this.running) return { lines: [], folders: [] };
    const shells = shellsAmong(this.#processes());
    if (!shells) return undefined;
    const folders = shells.folders.length > 0 ? shells.folders : [this.start.cwd];
    return { lines: this.#typing.commands(input, shells.busy), folders, unseen: this.#endTree && true };
  }

  async ready(signal: AbortSignal): Promise<void> {
    const since = performance.now();
    const silent = (): boolean =>
      this.#silentFor(this.#lastOutputAt ? SILENCE_MS.afterOutput : SILENCE_MS.afterInput, since);
    await this.#waitFor(silent, SILENCE_MS.atStart, signal);
  }

  async read({ input = "", until, timeoutSeconds, signal, onOutput }: TerminalRead): Promise<TerminalOutput> {
    const pattern = until ? await patternOf(until) : undefined;
    signal.throwIfAborted();
    // What came before the input cannot be its answer, unless the caller had no chance to wait for it.
    const answersOnly = input !== "" && this.#everRead;
    if (input) this.#unread.add(this.#screen.take());
    const matcher = pattern && new OutputMatcher(pattern, input, this.#echoes());
    if (!answersOnly) matcher?.scrolledOff(this.#unread.toString());
    const done = matcher ? this.#matched(matcher) : this.#fallenSilent(input);
    this.#listen({ onOutput, matcher });
    try {
      if (input) this.#type(input);
      const inTime = await this.#waitFor(done, (timeoutSeconds ?? this.#settings.timeoutSeconds) * 1000, signal);
      // The rest of the matching line is usually just behind.
      if (matcher && inTime) await Promise.race([this.#ended, Bun.sleep(2 * POLL_MS)]);
      return this.#report(!inTime && this.running);
    } finally {
      this.#reader = undefined;
    }
  }

  resize({ cols = this.#screen.size.cols, rows = this.#screen.size.rows }: TerminalSize): void {
    this.#screen.size = { cols, rows };
    if (this.running) this.#child.terminal?.resize(cols, rows);
  }

  signal(name: string): void {
    const signal = signalNamed(name);
    if (this.#endTree)
      throw new Error('Windows has no signals. Send the input "\\x03" for Ctrl+C, or close the session.');
    const programs = withoutWrappers(this.#processes());
    const foreground = programs.filter((process) => process.foreground);
    signalEach(foreground.length > 0 ? foreground : programs, signal);
    this.#typing.interrupted();
  }

  async close(): Promise<TerminalOutput> {
    this.#closing = true;
    const processes = this.#processes();
    for (const signal of ["SIGHUP", "SIGTERM", "SIGCONT"] as const) signalEach(withoutWrappers(processes), signal);
    const end = performance.now() + GRACE_MS;
    while (this.#processes().length > 0 && performance.now() < end) await Bun.sleep(POLL_MS);
    // Those that left the session can no longer be found once their parents are gone.
    if (!this.#killed) signalEach(processes, "SIGKILL");
    this.kill();
    await this.#ended;
    return this.#report(false);
  }

  kill(): void {
    this.#endTree?.();
    // The second round catches what was forked during the first.
    for (let round = 0; round < 2; round++) signalEach(this.#processes(), "SIGKILL");
    this.#child.kill("SIGKILL");
    this.#killed = true;
  }

  /** None once it was killed, as the system may give its id to another process. */
  #processes(): ReturnType<typeof sessionProcesses> {
    return this.#killed ? [] : sessionProcesses(this.#child.pid);
  }

  async #exited(exitCode: number): Promise<void> {
    if (!this.#closing) this.kill();
    await Promise.race([this.#drained.promise, Bun.sleep(GRACE_MS)]);
    this.#child.terminal?.close();
    this.#exitCode = exitCode;
  }

  #received(output: string): void {
    this.#lastOutputAt = performance.now();
    const text = this.#screen.write(output);
    if (!this.#reader) this.#unstreamed.add(text);
    else if (text) this.#reader.onOutput(text);
  }

  #listen(reader: { onOutput(text: string): void; matcher?: OutputMatcher }): void {
    const missed = this.#unstreamed.toString();
    this.#unstreamed = new BoundedText(MOST_CHARACTERS);
    if (missed) reader.onOutput(missed);
    this.#reader = reader;
  }

  #type(input: string): void {
    if (!this.running) return;
    const shells = shellsAmong(this.#processes());
    if (shells) this.#typing.typed(input, shells.busy);
    this.#child.terminal?.write(input);
  }

  /** Only a password prompt shows nothing: a line editor turns the terminal's echo off, but does its own. */
  #echoes(): boolean {
    const flags = this.running ? (this.#child.terminal?.localFlags ?? 0) : 0;
    return (flags & (ECHO | LINE_MODE)) !== LINE_MODE;
  }

  #matched(matcher: OutputMatcher): () => boolean {
    let lookedAt = -1;
    return () => {
      if (lookedAt === this.#lastOutputAt) return false;
      lookedAt = this.#lastOutputAt;
      return matcher.found(this.#screen.text());
    };
  }

  #fallenSilent(input: string): () => boolean {
    const since = performance.now();
    const patience = this.#everRead ? SILENCE_MS.afterInput : SILENCE_MS.atStart;
    const echo = input.replace(/\s/g, "");
    const answered = (): boolean => !echo.startsWith(this.#screen.text().replace(/\s/g, ""));
    return () => this.#silentFor(patience, since) || (this.#silentFor(SILENCE_MS.afterOutput, since) && answered());
  }

  #silentFor(ms: number, since: number): boolean {
    return performance.now() - Math.max(since, this.#lastOutputAt) >= ms;
  }

  /** False when the time ran out before `done` or the exit. */
  async #waitFor(done: () => boolean, ms: number, signal: AbortSignal): Promise<boolean> {
    const end = performance.now() + ms;
    while (this.running && !done()) {
      if (performance.now() >= end) return false;
      await Bun.sleep(POLL_MS);
      signal.throwIfAborted();
    }
    return true;
  }

  #report(timedOut: boolean): TerminalOutput {
    this.#unread.add(this.#screen.take());
    const output = this.#unread.toString();
    const { truncated } = this.#unread;
    this.#unread = new BoundedText(MOST_CHARACTERS);
    this.#everRead = true;
    if (!this.running) this.#settings.onDone();
    return { output, exitCode: this.#exitCode, timedOut, ...(truncated && { truncated }) };
  }
}

function spawn({ argv, env, verbatim, channel }: Launch, cwd: string, terminal: Bun.TerminalOptions): Bun.Subprocess {
  try {
    // With no history file, what is typed here stays out of the user's own.
    return Bun.spawn(argv, {
      cwd,
      env: { ...env, TERM: "xterm-256color", HISTFILE: "" },
      detached: apart().detached,
      windowsVerbatimArguments: verbatim,
      terminal,
      ...(channel && { stdio: [undefined, undefined, undefined, channel] }),
    });
  } catch (error) {
    const failure = startFailure(argv[0] ?? "", codeOf(error));
    throw failure ? new Error(failure.stderr.trim()) : error;
  }
}

function signalNamed(name: string): NodeJS.Signals {
  const wanted = name.trim().toUpperCase();
  const known = Object.keys(constants.signals) as NodeJS.Signals[];
  const signal = known.find((each) => [each, each.slice(3), String(constants.signals[each])].includes(wanted));
  if (!signal) throw new Error(`${JSON.stringify(name)} is not a signal. Give one such as SIGINT, SIGTERM or SIGKILL.`);
  return signal;
}
