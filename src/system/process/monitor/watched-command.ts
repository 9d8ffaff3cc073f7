// Answers the paused calls of one command and of all that it starts.
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { codeOf } from "#guards/errors.ts";
import type { Launch } from "../confinement.ts";
import { isWithin } from "../os-sandbox/paths.ts";
import { sessionProcesses } from "../terminal/processes.ts";
import type { Attempts, WriteListener } from "../writes.ts";
import { CommandView } from "./command-view.ts";
import { filesOpenForWriting } from "./open-files.ts";
import { type Change, type Intent, PausedCall } from "./paused-call.ts";
import { type Receiver, sharedReceiver } from "./receiver.ts";
import { kernelFrom } from "./support.ts";

/** For each list of attempts. */
const MOST_ATTEMPTS = 1000;
const SPECIAL = /^\/(dev\/(?!shm\/)|proc\/)/;

interface WatchSettings extends Pick<Launch, "limits" | "connecting" | "listening"> {
  /** The roots and temp folders. Writes elsewhere are listed. */
  usual: readonly string[];
}

const views = new WeakMap<Receiver, CommandView>();

export class WatchedCommand {
  /** For the command to inherit. */
  readonly channel: number;
  readonly #settings: WatchSettings;
  readonly #receiver = sharedReceiver();
  readonly #view = views.get(this.#receiver) ?? new CommandView(this.#receiver.libc);
  readonly #tried = {
    refused: new Set<string>(),
    refusedFolders: new Set<string>(),
    hidden: new Set<string>(),
    outside: new Set<string>(),
    connects: new Set<string>(),
  };
  #truncated = false;
  #journal: WriteListener | undefined;
  #leader: number | undefined;
  /** First our end of the channel, then the listener that comes over it. */
  #source: { fd: number; isListener: boolean; remove(): void } | undefined;

  constructor(settings: WatchSettings) {
    this.#settings = settings;
    views.set(this.#receiver, this.#view);
    const [fd, theirs] = this.#receiver.libc.socketPair();
    this.channel = theirs;
    this.#source = { fd, isListener: false, remove: this.#receiver.add({ fd, done: () => this.#takeListener() }) };
  }

  /** `leader` is undefined when the command could not be started. */
  begin(leader: number | undefined, journal: WriteListener | undefined): void {
    this.#leader = leader;
    this.#journal = journal;
    closeSync(this.channel);
    if (leader === undefined) this.#end();
  }

  /** Its first process has exited. If that was the last, the journal hears so now. */
  exited(): void {
    this.#takeListener();
    if (!this.#source || this.#leader === undefined) return;
    // Older kernels do not say when a filter's last process has gone.
    const gone = kernelFrom(5, 8)
      ? this.#receiver.hasHungUp(this.#source.fd)
      : sessionProcesses(this.#leader).length === 0;
    if (gone) this.#end();
  }

  openFiles(): string[] {
    return this.#source && this.#leader !== undefined ? filesOpenForWriting(this.#leader) : [];
  }

  attempts(): Attempts {
    const { refused, refusedFolders, hidden, outside, connects } = this.#tried;
    return {
      refused: [...refused],
      refusedFolders: [...refusedFolders],
      hidden: [...hidden],
      outside: [...outside],
      connects: [...connects],
      truncated: this.#truncated,
    };
  }

  #takeListener(): void {
    if (!this.#source || this.#source.isListener) return;
    const fd = this.#receiver.failed ? undefined : this.#receiver.libc.receiveDescriptor(this.#source.fd);
    if (fd === undefined) {
      this.#end();
      return;
    }
    this.#closeSource();
    const remove = this.#receiver.add({ fd, paused: (call) => this.#paused(call), done: () => this.#end() });
    this.#source = { fd, isListener: true, remove };
  }

  #end(): void {
    this.#view.useFor(undefined);
    this.#closeSource();
    this.#journal?.ended();
    this.#journal = undefined;
  }

  #closeSource(): void {
    if (!this.#source) return;
    this.#source.remove();
    closeSync(this.#source.fd);
    this.#source = undefined;
  }

  #paused(notification: Buffer): void {
    const id = notification.readBigUInt64LE();
    const answer = (errno: number): void => this.#source && this.#receiver.answer(this.#source.fd, id, errno);
    try {
      const verdict = this.#decide(notification);
      if (typeof verdict === "number") answer(verdict);
      else verdict.then(() => 0, errnoOf).then(answer);
    } catch (error) {
      answer(errnoOf(error));
    }
  }

  /** The error to fail the call with, 0 to let it go on, or the work that it must wait for. */
  #decide(notification: Buffer): number | Promise<void> {
    const enforced = this.#settings.limits?.hides !== undefined;
    this.#view.useFor(enforced ? undefined : this);
    let intent: Intent;
    try {
      intent = new PausedCall(this.#view, notification).intent(enforced);
    } catch {
      if (enforced) return constants.errno.EACCES;
      this.#journal?.missed();
      return 0;
    }
    if (!intent) return 0;
    if ("errno" in intent) return enforced ? intent.errno : 0;
    if ("read" in intent) {
      if (!this.#settings.limits?.hides?.(intent.read)) return 0;
      this.#note(this.#tried.hidden, intent.read);
      return constants.errno.EACCES;
    }
    if ("listen" in intent) {
      this.#settings.listening?.();
      return 0;
    }
    if ("connect" in intent) {
      this.#note(this.#tried.connects, intent.connect);
      return this.#settings.connecting?.(intent.connect) ?? 0;
    }
    return this.#change(intent, enforced);
  }

  #change({ paths, write, mountRefuses }: Change, enforced: boolean): number | Promise<void> {
    const { limits, usual } = this.#settings;
    const refused = mountRefuses ?? paths.find((path) => limits?.refuses(path, write));
    if (refused) this.#note(this.#tried.refused, refused);
    if (refused && write?.kind === "mkdir") this.#note(this.#tried.refusedFolders, refused);
    if (refused && enforced) return constants.errno.EACCES;
    if (mountRefuses) return 0;
    if (refused && write?.kind === "attributes") return constants.errno.EACCES;
    if (!write || SPECIAL.test(write.path)) return 0;
    const isUsual = write.path.startsWith("/dev/") || usual.some((folder) => isWithin(write.path, folder));
    if (!refused && !isUsual) this.#note(this.#tried.outside, write.path);
    // What another sandbox will refuse is only an estimate, so the journal hears of it too.
    return this.#journal?.before(write) ?? 0;
  }

  #note(list: Set<string>, item: string): void {
    if (list.size < MOST_ATTEMPTS) list.add(item);
    else this.#truncated ||= !list.has(item);
  }
}

function errnoOf(error: unknown): number {
  const numbers: Partial<Record<string, number>> = constants.errno;
  return numbers[codeOf(error)] ?? constants.errno.EIO;
}
