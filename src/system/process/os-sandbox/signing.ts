// Lets git sign in the sandbox. It reaches an agent that signs for it, and never needs to read a private key.

import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:net";
import { join, resolve } from "node:path";
import { quoted } from "#guards/shell/quoting.ts";
import type { Confinement, Launch } from "../confinement.ts";
import { ownTemp } from "../temp.ts";
import { startGpgRelay } from "./gpg-relay.ts";
import { realPathOf, systemProgram } from "./paths.ts";

const MAY_SIGN = /\bgit\b.*\b(commit|tag|merge|rebase|cherry-pick|revert|am|pull)\b|\b(npm|pnpm|yarn) version\b/s;
const ASKS_TO_SIGN = /\s(-[a-zA-Z]*[Ssu]|--(gpg-sign|sign|local-user))|gpgsign/i;
const STEP_MS = 5000;

export interface SigningAccess {
  /** Real paths to show, each at the second path. */
  shown: [source: string, path: string][];
  gitSettings: Record<string, string>;
}

type Env = Launch["env"];

export class Signing {
  /** Holds our own agent's socket, and the programs that lead git to an agent. */
  #folder: string | undefined;
  #agent: Bun.Subprocess | undefined;
  #relay: Server | undefined;

  async access({ argv, env }: Launch, cwd: string, { frozen, readOnly }: Confinement): Promise<SigningAccess> {
    const none = { shown: [], gitSettings: {} };
    const line = argv.join(" ");
    if (frozen || readOnly || !MAY_SIGN.test(line)) return none;
    const set = await signingSettings(cwd, env);
    const always = ["commit.gpgsign", "tag.gpgsign"].some((key) => /^(true|yes|on|1|)$/i.test(set.get(key) ?? "no"));
    if (!always && !ASKS_TO_SIGN.test(line)) return none;
    const format = set.get("gpg.format") ?? "openpgp";
    if (format === "openpgp") return this.#gpg(set.get("gpg.openpgp.program") ?? set.get("gpg.program") ?? "gpg", env);
    const key = format === "ssh" && !set.has("gpg.ssh.program") && set.get("user.signingkey");
    return (key && (await this.#ssh(key, env, cwd))) || none;
  }

  close(): void {
    this.#agent?.kill();
    this.#relay?.close();
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
    this.#agent = this.#relay = this.#folder = undefined;
  }

  /** The agent is started outside the sandbox, as the user's own gpg would start it. */
  async #gpg(gpg: string, env: Env): Promise<SigningAccess> {
    await output(["gpgconf", "--launch", "gpg-agent"], env);
    const named = (await output(["gpgconf", "--list-dirs", "agent-socket"], env)).trim();
    const agent = named && realPathOf(named);
    // Where the home folder is read-only, gpg could not take its locks. Signing changes nothing there.
    const program = this.#script(env, `exec ${quoted(gpg)} --lock-never --no-random-seed-file`);
    const shown: SigningAccess["shown"] = [[program, program]];
    if (agent) {
      const relay = join(this.#ownFolder(env), "gpg");
      this.#relay ??= await startGpgRelay(relay, agent, env);
      shown.push([relay, agent]);
    }
    return { shown, gitSettings: { "gpg.program": program } };
  }

  /** Uses the user's agent if it has the key. Otherwise the key is loaded into one of our own, if it has no passphrase. */
  async #ssh(key: string, env: Env, cwd: string): Promise<SigningAccess | undefined> {
    const keygen = systemProgram("ssh-keygen", env);
    const literal = /^(?:key::|(?=ssh-))(.*)/.exec(key)?.[1];
    const file = resolve(cwd, key.replace(/^~(?=\/)/, env.HOME ?? "~")).replace(/\.pub$/, "");
    const beside = Bun.file(`${file}.pub`);
    const text =
      literal ??
      ((await beside.exists()) ? await beside.text() : await output(["ssh-keygen", "-yP", "", "-f", file], env));
    const publicKey = /^(?:ssh|ecdsa|sk)-\S+ AAAA\S+/.exec(text)?.[0];
    if (!keygen || !publicKey) return undefined;

    const holds = async (socket: string): Promise<boolean> =>
      (await output(["ssh-add", "-L"], { ...env, SSH_AUTH_SOCK: socket })).includes(publicKey);
    let socket = env.SSH_AUTH_SOCK && realPathOf(env.SSH_AUTH_SOCK);
    if (!socket || !(await holds(socket))) {
      socket = await this.#ownAgent(env);
      await output(["ssh-add", file], { ...env, SSH_AUTH_SOCK: socket, SSH_ASKPASS_REQUIRE: "never" });
      if (!(await holds(socket))) return undefined;
    }
    // The line's SSH_AUTH_SOCK stays the user's, for a push that follows.
    const program = this.#script(env, `SSH_AUTH_SOCK=${quoted(socket)} exec ${quoted(keygen)}`);
    return {
      shown: [
        [socket, socket],
        [program, program],
      ],
      gitSettings: { "gpg.ssh.program": program, "user.signingkey": `key::${publicKey}` },
    };
  }

  #ownFolder(env: Env): string {
    this.#folder ??= mkdtempSync(join(realpathSync(ownTemp(env)), "cst-ptc-"));
    return this.#folder;
  }

  /** A program that runs `command` with its own arguments. It is new each time, since commands can write this folder. */
  #script(env: Env, command: string): string {
    const program = join(this.#ownFolder(env), `sign-${crypto.randomUUID()}`);
    writeFileSync(program, `#!/bin/sh\n${command} "$@"\n`, { mode: 0o700, flag: "wx" });
    return program;
  }

  async #ownAgent(env: Env): Promise<string> {
    const socket = join(this.#ownFolder(env), "agent");
    const program = systemProgram("ssh-agent", env);
    if (this.#agent || !program) return socket;
    // The agent ends with this process, even if that is killed: the pipe then closes.
    const script = '"$1" -D -a "$2" & trap "kill $!" EXIT TERM; exec >&-; read _';
    const agent = Bun.spawn(["/bin/sh", "-c", script, "sh", program, socket], {
      cwd: "/",
      env: {},
      stdin: "pipe",
      stderr: "ignore",
    });
    this.#agent = agent;
    // It prints its address once it listens.
    await agent.stdout.getReader().read();
    agent.unref();
    return socket;
  }
}

/** By key, in lower case. Reading settings runs no program that they name. */
async function signingSettings(cwd: string, env: Env): Promise<Map<string, string>> {
  const pattern = String.raw`^(gpg\.|user\.signingkey$|(commit|tag)\.gpgsign$)`;
  const entries = (await output(["git", "-C", cwd, "config", "-z", "--get-regexp", pattern], env)).split("\0");
  return new Map(entries.map((entry) => entry.split("\n")).map(([key = "", value = ""]) => [key, value]));
}

/** Of a system program, run outside the sandbox and with no terminal to ask on. Empty if it is missing or fails. */
async function output([name = "", ...args]: string[], env: Env): Promise<string> {
  const program = systemProgram(name, env);
  if (!program) return "";
  const options = { cwd: "/", env, detached: true, stderr: "ignore", timeout: STEP_MS } as const;
  return new Response(Bun.spawn([program, ...args], options).stdout).text();
}
