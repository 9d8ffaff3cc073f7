// The network's part of a bubblewrap command line.
import type { Confinement } from "#system/process/confinement.ts";
import type { NamespaceHolder } from "../holder.ts";
import { STORE } from "../holder.ts";
import type { Mask } from "../masks.ts";
import { isWithin, realPathOf, textOf } from "../paths.ts";
import { type CommandNetwork, type NetworkOptions, SandboxNetwork } from "./sandbox-network.ts";
import { sshConfig } from "./variables.ts";

const SSH_CONFIG = "/etc/ssh/ssh_config";

interface Prepared<Masks> extends CommandNetwork {
  /** Without those that `flags` replace. */
  masks: Masks[];
  /** They go after the masks' own. */
  flags: string[];
}

export class BubblewrapNetwork {
  readonly holder: NamespaceHolder;
  readonly #network: SandboxNetwork;

  constructor(holder: NamespaceHolder, nsenter: string, options: NetworkOptions) {
    const { pid } = holder;
    const enter = [nsenter, "-t", String(pid), "-U", "-n", "--preserve-credentials"];
    this.holder = holder;
    this.#network = new SandboxNetwork({ holder: pid, enter, pathOf: (name) => `${holder.store}${name}` }, options);
  }

  /** A mask with `socket` closes one of the machine's sockets, which a rule or an answer may open. */
  async prepare<Masks extends Mask & { socket?: true }>(
    masks: Masks[],
    env: Record<string, string>,
    confinement: Confinement,
    watched: boolean,
  ): Promise<Prepared<Masks>> {
    const { connections: rules, readOnly } = confinement;
    const idle = readOnly && !rules?.expected;
    const admitted = await this.#network.admit(env, confinement, watched || idle);
    if (!rules || idle) return { ...admitted, masks, flags: [] };

    const inSight = (path: string): boolean =>
      !masks.some((mask) => mask.level === "hidden" && !mask.socket && isWithin(path, mask.path));
    // Bound onto itself, since a socket cannot be reached through an overlay.
    const sources = new Map(rules.sockets.filter(inSight).map((path) => [path, path]));
    for (const { path, socket } of masks) {
      const standIn = socket && !sources.has(path) && this.#network.standIns.for(path);
      if (standIn) sources.set(path, `${STORE}/${standIn}`);
    }
    const ssh = !admitted.outside && realPathOf(SSH_CONFIG);
    if (ssh && inSight(ssh)) sources.set(ssh, `${STORE}/${this.holder.keep(sshConfig(textOf(ssh)))}`);
    return {
      ...admitted,
      masks: masks.filter(({ path, socket }) => !socket || !sources.has(path)),
      flags: [...sources].flatMap(([path, source]) => ["--ro-bind-try", source, path]),
    };
  }

  close(): void {
    this.#network.close();
  }
}
