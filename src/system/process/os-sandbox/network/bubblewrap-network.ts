// The network's part of a bubblewrap command line.
import type { Confinement } from "#system/process/confinement.ts";
import type { Bind } from "../binds.ts";
import type { NamespaceHolder } from "../holder.ts";
import { STORE } from "../holder.ts";
import type { Mask } from "../masks.ts";
import { isWithin, realPathOf, statOf, textOf } from "../paths.ts";
import { type CommandNetwork, type NetworkOptions, SandboxNetwork } from "./sandbox-network.ts";
import { sshConfig } from "./variables.ts";

const SSH_CONFIG = "/etc/ssh/ssh_config";
/** A socket younger than this, such as a test's or a build's, may be gone before the command has started. */
const SETTLED_MS = 60_000;

interface Prepared<Masks> extends CommandNetwork {
  /** Without those that `binds` replace. */
  masks: Masks[];
  /**
   * Masks on sockets that may be gone. Bubblewrap must not mount these: it would fail, or leave a file in the socket's
   * place. `cover` is the stand-in's name in the store.
   */
  uncertain: (Masks & { cover?: string })[];
  /** They go after the masks' own. */
  binds: Bind[];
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
    all: Masks[],
    env: Record<string, string>,
    confinement: Confinement,
    watched: boolean,
  ): Promise<Prepared<Masks>> {
    const { connections: rules, readOnly } = confinement;
    const idle = readOnly && !rules?.expected;
    const admitted = await this.#network.admit(env, confinement, watched || idle);
    const isUncertain = ({ path, socket }: Masks): boolean =>
      socket === true && Date.now() - (statOf(path)?.ctimeMs ?? Date.now()) < SETTLED_MS;
    const { true: young = [], false: masks = [] } = Object.groupBy(all, (mask) => `${isUncertain(mask)}`);
    if (!rules || idle) return { ...admitted, masks, uncertain: young, binds: [] };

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
      uncertain: young
        .filter(({ path }) => !sources.has(path))
        .map((mask) => ({ ...mask, cover: this.#network.standIns.for(mask.path) })),
      binds: [...sources].map(([path, source]) => ({ flag: "--ro-bind-try", source, path })),
    };
  }

  close(): void {
    this.#network.close();
  }
}
