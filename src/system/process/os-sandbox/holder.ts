import { mkdirSync, writeFileSync } from "node:fs";
import { statOf } from "./paths.ts";

/** In the holder this is a private folder, which ends with it. */
export const STORE = "/dev/shm";
export const HOLDER_FLAGS = [
  ...["--unshare-user", "--unshare-net", "--unshare-pid", "--die-with-parent"],
  ...["--dev-bind", "/", "/", "--proc", "/proc", "--tmpfs", STORE],
];
/** The name, in the store, of a folder that nobody may enter. */
export const DENIED_FOLDER = "shut";

/**
 * An idle process whose namespaces every command of a session joins. So they share one loopback and one list of
 * processes, see none of the host's, and all end when the session does, even if it is killed.
 */
export class NamespaceHolder {
  /** Settles once commands can join. */
  readonly ready: Promise<void>;
  readonly #child: Bun.Subprocess<"pipe", "pipe", "pipe">;
  #pid = 0;

  /** `prefix` starts bubblewrap inside other namespaces. */
  constructor(bwrap: string, prefix: string[] = []) {
    const idle = ["/bin/sh", "-c", "echo ready; read _"];
    const argv = [
      "/bin/sh",
      "-c",
      'exec "$@" 3>&1',
      "sh",
      ...prefix,
      bwrap,
      "--info-fd",
      "3",
      ...HOLDER_FLAGS,
      ...idle,
    ];
    this.#child = Bun.spawn(argv, { cwd: "/", env: {}, detached: true, stdin: "pipe", stdout: "pipe", stderr: "pipe" });
    this.ready = this.#start();
  }

  get pid(): number {
    return this.#pid;
  }

  get ended(): boolean {
    const gone = this.#pid > 0 && !statOf(`${this.root}/.`);
    return gone || this.#child.exitCode !== null || this.#child.signalCode !== null;
  }

  /** The arguments of `nsenter`. With the network, a command stays in the host's. */
  entry(network: boolean): string[] {
    return ["-t", String(this.#pid), "-U", "-m", "-p", ...(network ? [] : ["-n"]), "--preserve-credentials"];
  }

  /** Keeps a text in the store, and gives its name there. */
  keep(text: string): string {
    const name = `text-${Bun.hash(text).toString(36)}`;
    if (!statOf(this.#stored(name))) writeFileSync(this.#stored(name), text);
    return name;
  }

  /** Its root folder, as this process reaches it. */
  get root(): string {
    return `/proc/${this.#pid}/root`;
  }

  /** The store, as this process reaches it. */
  get store(): string {
    return this.#stored("");
  }

  close(): void {
    this.#child.kill("SIGKILL");
  }

  #stored(name: string): string {
    return `${this.root}${STORE}/${name}`;
  }

  async #start(): Promise<void> {
    let said = "";
    for await (const bytes of this.#child.stdout) {
      said += Buffer.from(bytes).toString();
      if (said.includes("ready")) break;
    }
    const pid = said.includes("ready") && /"child-pid": *(\d+)/.exec(said)?.[1];
    if (!pid) {
      throw new Error(
        `The sandbox could not start: ${(await new Response(this.#child.stderr).text()).trim()}. See cst-ptc doctor.`,
      );
    }
    this.#pid = Number(pid);
    this.#child.unref();
    mkdirSync(this.#stored(DENIED_FOLDER), { mode: 0 });
  }
}
