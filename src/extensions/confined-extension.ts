// The OS sandbox of one MCP server or plugin whose entry asks for it.

import { Confiner } from "#agent/dispatch/confine.ts";
import { CallConnections } from "#agent/dispatch/connections.ts";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import type { Rule } from "#guards/policy/policy.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { Confinement, Launch, OsSandbox } from "#system/process/confinement.ts";
import { chooseSandbox } from "#system/process/os-sandbox/choose.ts";
import { realPathOf } from "#system/process/os-sandbox/paths.ts";
import type { ExtensionPlace, SandboxEntry } from "./place.ts";

/** No rule that names tools applies. */
const TOOL = "(extension)";
const CONTEXT: GuardContext = { mode: "auto", state: { agent: "root" }, sandbox: "hides-from-all", proxied: true };

export class ConfinedExtension {
  readonly #subject: string;
  readonly #entry: SandboxEntry;
  readonly #place: ExtensionPlace;
  readonly #sandbox: OsSandbox;
  readonly #confinement: Confinement;

  /** `subject` names it in a sentence. It may write `roots` as well as the workspace. Throws if there is no sandbox. */
  constructor(subject: string, entry: SandboxEntry, place: ExtensionPlace, roots: readonly string[] = []) {
    const sandbox = chooseSandbox(place.guards?.sandbox, place.env);
    if (!sandbox) throw new Error(`${subject} is to run in an OS sandbox, and there is none. See cst-ptc doctor.`);
    this.#subject = subject;
    this.#entry = entry;
    this.#place = place;
    this.#sandbox = sandbox;
    this.#confinement = this.#confine(roots.flatMap((root) => realPathOf(root) ?? []));
  }

  confine(launch: Launch, cwd: string): Promise<Launch> {
    return this.#sandbox.confine(launch, cwd, this.#confinement);
  }

  close(): void {
    this.#sandbox.close();
  }

  #confine(roots: string[]): Confinement {
    const { hosts } = this.#entry;
    const { folders, guards, warn } = this.#place;
    const rules: Rule[] = hosts.length > 0 ? [{ id: "hosts", decision: "allow", hosts, via: "command" }] : [];
    const own = { origin: this.#subject, policy: { rules, roots } };
    const chain = new GuardChain([...(guards?.scopes ?? []), own], environmentOf(folders));
    const proxied = this.#sandbox.kind === "bwrap";
    const network = !proxied && hosts.length > 0;
    if (network)
      warn(
        `${this.#subject} can reach any host: only bubblewrap can hold it to its own, and this is ${this.#sandbox.kind}.`,
      );
    const connections = new CallConnections({
      tool: TOOL,
      granted: network,
      expected: true,
      chain: () => chain,
      context: () => CONTEXT,
      notice: (text) =>
        warn(
          `${this.#subject}: ${text.replace(/ It needs approval.*/, " To permit it, add it to hosts in its entry.")}`,
        ),
    });
    const confinement = new Confiner(chain).confine(TOOL, { effects: [], findings: [], network }, CONTEXT);
    return { ...confinement, readOnly: false, connections };
  }
}
