// What `--internal-confine` does inside bubblewrap for most commands, as a small program of its own: it mounts binds,
// links and covers, gives up every capability, resets the ignored signals, and enters the write monitor.

import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { CHANNEL, filterFor, NEW_LISTENER, SET_MODE_FILTER, WAIT_KILLABLE } from "../monitor/filter.ts";
import { kernelFrom, TRIAL_MS } from "../monitor/support.ts";
import { type Bind, mountBinds } from "./binds.ts";
import { CallProgram } from "./call-program.ts";
import {
  AT_FDCWD,
  CLONE_LINK_ITSELF,
  CLONE_NEWNS,
  FROM_DESCRIPTOR,
  MOUNTING_CAPABILITIES,
  MS_BIND_RECURSIVELY,
  PR_CAPBSET_DROP,
  SEAL,
} from "./confine-main.ts";
import type { Directive } from "./directives.ts";
import { CAPABILITY_VERSION_3, descriptorMessage, MSG_NOSIGNAL, PR_SET_NO_NEW_PRIVS, SIG_SETMASK } from "./libc.ts";

/** The processes around a command ignore these, so that the command alone decides what Ctrl+C does. */
export const IGNORED_SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM"] as const;
export const CAPABILITY_FLAGS = Object.keys(MOUNTING_CAPABILITIES).flatMap((name) => ["--cap-add", name]);
const SIGNAL_SET_BYTES = 8;
const VERBS: Directive[0][] = ["source", "cover", "link", "cwd", "monitor"];
/** The store is in memory, and a program may be in use for as long as a command takes to start. */
const MOST_PROGRAMS = 500;
const MOST_DIRECTIVES = 100;

export class QuickConfine {
  /** A folder that commands can read and not write, as this process reaches it. */
  readonly store: string;
  readonly #names = new Map<string, string>();
  #works: boolean | undefined;

  constructor(store: string) {
    this.store = store;
  }

  /**
   * The name in the store of a program that follows `directives`. Undefined if only `--internal-confine` can. With
   * `binds`, it first makes everything read-only and mounts those.
   */
  programFor(directives: Directive[], binds?: readonly Bind[]): string | undefined {
    const simple = directives.length <= MOST_DIRECTIVES && directives.every(([verb]) => VERBS.includes(verb));
    if (!simple || !this.#canRun()) return undefined;
    const key = Bun.SHA256.hash(JSON.stringify([directives, binds]), "base64");
    if (this.#names.has(key) || this.#names.size >= MOST_PROGRAMS) return this.#names.get(key);
    const program = confining(directives, binds);
    try {
      this.#names.set(key, this.#keep(`confine-${this.#names.size}`, program));
    } catch {
      // The store is full, and part of a file may have the next name. Commands start the slower way from now on.
      this.disable();
    }
    return this.#names.get(key);
  }

  /** For when a command may write the store, and so could replace a program. */
  disable(): void {
    this.#works = false;
  }

  /** A system may refuse to run a program that it has not installed. */
  #canRun(): boolean {
    try {
      this.#works ??=
        process.arch === "x64" &&
        Bun.spawnSync([join(this.store, this.#keep("trial", new CallProgram())), "/bin/sh", "-c", ":"], {
          cwd: "/",
          env: {},
          timeout: TRIAL_MS,
        }).success;
    } catch {
      this.#works = false;
    }
    return this.#works;
  }

  #keep(name: string, program: CallProgram): string {
    writeFileSync(join(this.store, name), program.finish(), { mode: 0o500, flag: "wx" });
    return name;
  }
}

function confining(directives: Directive[], binds?: readonly Bind[]): CallProgram {
  const program = new CallProgram();
  const has = (wanted: Directive[0]): boolean => directives.some(([verb]) => verb === wanted);
  if (binds || has("link") || has("cover")) program.call("unshare", [CLONE_NEWNS]);
  if (binds) mountBinds(program, binds);
  let source = "/dev/null";
  for (const [verb, path] of directives) {
    if (verb === "source") source = path;
    else if (verb === "cover") {
      program.callIfPresent("mount", [source, path, 0, MS_BIND_RECURSIVELY, 0]);
      program.callIfPresent("mount_setattr", [AT_FDCWD, path, 0, SEAL, SEAL.byteLength]);
    } else if (verb === "link") {
      // If this fails, the file just stays read-only.
      const tree = program.attempt("open_tree", [AT_FDCWD, source, CLONE_LINK_ITSELF]);
      program.attempt("move_mount", [tree, "", AT_FDCWD, path, FROM_DESCRIPTOR]);
      program.attempt("close", [tree]);
    }
  }
  // These fail where the program was given no capability, and then the set is already empty.
  for (const capability of Object.values(MOUNTING_CAPABILITIES))
    program.attempt("prctl", [PR_CAPBSET_DROP, capability, 0, 0, 0]);
  program.call("prctl", [PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0]);
  program.call("capset", [Uint32Array.of(CAPABILITY_VERSION_3, 0), new Uint32Array(6)]);
  for (const [verb, path] of directives) if (verb === "cwd") program.call("chdir", [path]);
  const defaultAction = program.address(new BigUint64Array(4));
  for (const name of IGNORED_SIGNALS)
    program.call("rt_sigaction", [constants.signals[name], defaultAction, 0, SIGNAL_SET_BYTES]);
  program.call("rt_sigprocmask", [SIG_SETMASK, new BigUint64Array(1), 0, SIGNAL_SET_BYTES]);
  if (has("monitor")) enterMonitor(program);
  return program;
}

/** Both descriptors are closed before the command starts, so that it cannot answer its own calls. */
function enterMonitor(program: CallProgram): void {
  const flags = NEW_LISTENER | (kernelFrom(5, 19) ? WAIT_KILLABLE : 0);
  const { header, descriptorAt } = descriptorMessage(program, -1);
  const listener = { address: descriptorAt };
  program.call("seccomp", [SET_MODE_FILTER, flags, filterFor("watch", program)], listener);
  program.call("sendmsg", [CHANNEL, header, MSG_NOSIGNAL]);
  for (const fd of [listener, CHANNEL]) program.call("close", [fd]);
}
