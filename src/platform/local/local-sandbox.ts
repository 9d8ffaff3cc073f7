import type { GuardSettings } from "#config/locks.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { OsSandbox, SandboxKind } from "#system/process/confinement.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Namespaces } from "#system/process/namespaces.ts";
import { chooseSandbox } from "#system/process/os-sandbox/choose.ts";

/** The OS sandbox of one session, looked for when it is first needed. */
export class LocalSandbox {
  readonly #env: Environment;
  readonly #onServers: OsSandbox["onServers"];
  readonly #namespaces: Namespaces | undefined;
  #wanted: GuardSettings["sandbox"];
  #chosen: { sandbox: OsSandbox | undefined } | undefined;

  constructor(
    wanted: GuardSettings["sandbox"],
    env: Environment,
    onServers?: OsSandbox["onServers"],
    namespaces?: Namespaces,
  ) {
    this.#namespaces = namespaces;
    this.#onServers = onServers;
    this.#wanted = wanted;
    this.#env = env;
  }

  /** A policy that is chosen in mid-session may lock the sandbox. */
  want(wanted: GuardSettings["sandbox"]): void {
    if (wanted === this.#wanted) return;
    this.close();
    this.#wanted = wanted;
    this.#chosen = undefined;
  }

  readonly get = (): OsSandbox | undefined => {
    this.#chosen ??= { sandbox: this.#choose() };
    return this.#chosen.sandbox;
  };

  /**
   * Landlock can hide a file only by making new files beside it unreadable too, which a build cannot live with.
   * The seccomp sandbox cannot give git a stand-in for one.
   */
  readonly reach = (): GuardContext["sandbox"] => {
    const kind = this.get()?.kind;
    return kind && (kind === "landlock" || kind === "seccomp" ? "hides-from-read-only" : "hides-from-all");
  };

  readonly proxied = (): boolean => this.get()?.kind === "bwrap";

  close(): void {
    this.#chosen?.sandbox?.close();
  }

  #choose(): OsSandbox | undefined {
    if (this.#wanted === "off") return undefined;
    const sandbox = chooseSandbox(this.#wanted === "auto" ? undefined : this.#wanted, this.#env);
    if (sandbox) sandbox.onServers = this.#onServers;
    if (this.#namespaces) sandbox?.nestIn?.(this.#namespaces);
    return sandbox;
  }
}

/** The kind that commands would get. It runs a process and waits for it. */
export function sandboxKind(wanted: GuardSettings["sandbox"], env: Environment): SandboxKind | undefined {
  const sandbox = new LocalSandbox(wanted, env);
  const kind = sandbox.get()?.kind;
  sandbox.close();
  return kind;
}
