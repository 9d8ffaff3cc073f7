// When the sandbox has blocked a command: says what it blocked, offers that one thing, and runs the command again.

import type { Judgement } from "#guards/chain.ts";
import { shownFrom, within } from "#guards/paths.ts";
import type { Answer } from "#guards/policy/answers.ts";
import { sandboxRequiredBy } from "#guards/policy/settings.ts";
import type { Confinement } from "#system/process/confinement.ts";
import type { CommandOutcome } from "#system/process/shell.ts";
import { cut } from "../output-cap.ts";
import { prefixAnswers, RUNS_AGAIN } from "./approvals.ts";
import { type Asking, offerHiddenFiles, triedFiles } from "./loaded-files.ts";
import { listed, refusedWrites } from "./refused-writes.ts";

const MOST_RUNS = 5;
/** Of each stream of an earlier run. */
const SHOWN_BYTES = 2000;

/** An address and port other than loopback's, or any name server's. */
const BEYOND_LOOPBACK = /^(?!127\.|0\.0\.0\.0|\[::1?\]|\[::ffff:127\.)[\d[].*:\d+$|^[\d[].*:53$/;

interface RerunSetting extends Asking {
  judgement: Judgement;
  /** By the policy as it now stands. */
  confinement(): Confinement | undefined;
}

type Next = "again" | "outside" | "stop";

export class Reruns {
  readonly #setting: RerunSetting;
  /** What the user has granted for this call. */
  readonly #writable: string[] = [];
  #network = false;

  constructor(setting: RerunSetting) {
    this.#setting = setting;
  }

  /** Gives the last run's outcome. Each earlier one goes into a notice. */
  async run(attempt: (confinement: Confinement | undefined) => Promise<CommandOutcome>): Promise<CommandOutcome> {
    let confinement = this.#confinement();
    for (let runs = 1; ; runs++) {
      const outcome = await attempt(confinement);
      const next = confinement && runs < MOST_RUNS ? await this.#next(outcome, confinement) : "stop";
      if (next === "stop") return outcome;
      this.#setting.notice(earlierRun(this.#setting.dispatchContext.secrets.value(outcome), runs, next));
      confinement = next === "again" ? this.#confinement() : undefined;
    }
  }

  #confinement(): Confinement | undefined {
    const usual = this.#setting.confinement();
    if (!usual) return undefined;
    return { ...usual, writable: [...usual.writable, ...this.#writable], network: usual.network || this.#network };
  }

  async #next(outcome: CommandOutcome, confinement: Confinement): Promise<Next> {
    const { dispatchContext, notice } = this.#setting;
    const { blocked, blockedAt, exitCode, timedOut } = outcome;
    if (blockedAt === "start") return this.#stop(`${blocked} The user can run cst-ptc doctor to see why.`);
    const hidden = triedFiles(dispatchContext, confinement, outcome);
    if (hidden.length > 0) return (await offerHiddenFiles(this.#setting, hidden, RUNS_AGAIN)) ? "again" : "stop";

    const { layout } = dispatchContext.guarding.chain;
    const { paths, grants } = refusedWrites(outcome.attempts, confinement, layout.machine);
    if (paths.length > 0) {
      const names = listed(
        paths.map((path) => (within(layout.workspace, path) ? shownFrom(layout.workspace, path) : path)),
      );
      const what = `The sandbox refused a write to ${names}.`;
      if (exitCode === 0 && !blocked) notice(`${what} The command went on without it. ${cureForWrites(grants)}`.trim());
      else if (grants.length > 0) return this.#offerWrites(what, grants);
      else if (blockedAt !== "network") return this.#offerLeaving(`${what} ${blocked ?? ""}`.trim());
    }
    // A refused connection has been named, with its own cure, and a rule against it is no reason to leave.
    if (confinement.connections?.refusedAny) return "stop";
    const dialled = exitCode === 0 ? undefined : this.#dialledDirectly(outcome, confinement);
    if (dialled) return this.#offerNetwork(dialled, confinement);
    if (blocked === undefined || timedOut) return "stop";
    return blockedAt === "network" ? this.#offerNetwork(blocked, confinement) : this.#offerLeaving(blocked);
  }

  /** Names what a program that ignores the proxy variables tried to reach, where the proxy is the only way out. */
  #dialledDirectly({ attempts }: CommandOutcome, { connections }: Confinement): string | undefined {
    if (!this.#setting.dispatchContext.guarding.isProxied() || (connections?.granted && connections.unlimited)) return;
    const targets = (attempts?.connects ?? []).filter((target) => BEYOND_LOOPBACK.test(target));
    const names = targets.map((target) => (target.endsWith(":53") ? `the name server ${target}` : target));
    if (names.length === 0) return undefined;
    return `The sandbox refused a connection to ${listed(names)}, which the command made without the proxy in HTTPS_PROXY.`;
  }

  async #offerWrites(what: string, grants: readonly string[]): Promise<Next> {
    if (this.#isLocked()) return this.#offerLeaving(what);
    const answers = grants.map((writable): Answer => ({ writable }));
    const next = await this.#offer(
      what,
      `It would be allowed to write ${listed(grants)}.`,
      answers,
      cureForWrites(grants),
    );
    if (next === "again") this.#writable.push(...grants);
    return next;
  }

  async #offerNetwork(what: string, { connections }: Confinement): Promise<Next> {
    const { dispatchContext, call, judgement } = this.#setting;
    const { guarding } = dispatchContext;
    if (guarding.isProxied() && connections?.unlimited === false)
      return this.#stop(
        `${what} The policy has rules on hosts, so the proxy is the only way out. Have it use the proxy.`,
      );
    const effects = call.effects.map((effect) => ({ ...effect, network: true }));
    if (this.#network || guarding.judge({ ...call, effects }).decision === "deny") return this.#stop(what);
    const active = judgement.effects.filter((effect) => effect.kind === "command").filter(({ changes }) => changes);
    const cure = what.includes("network: true") ? "" : "Pass network: true to ask for the network.";
    const next = await this.#offer(what, "It would get the network.", prefixAnswers(active, { network: true }), cure);
    if (next !== "again") return next;
    this.#network = true;
    connections?.grant?.();
    return next;
  }

  async #offer(what: string, grant: string, answers: Answer[] | undefined, cure: string): Promise<Next> {
    const { approvals, call } = this.#setting;
    const question = { kind: "grant", reasons: [what, grant, RUNS_AGAIN], always: { prefix: answers } } as const;
    const { objection } = (await approvals.offer(call, question)) ?? { objection: cure };
    return objection === undefined ? "again" : this.#stop(`${what} ${objection}`.trim());
  }

  async #offerLeaving(what: string): Promise<Next> {
    const { approvals, call, judgement } = this.#setting;
    const objection = await approvals.leaveSandbox(call, judgement, what);
    return objection === undefined ? "outside" : this.#stop(objection);
  }

  #isLocked(): boolean {
    return sandboxRequiredBy(this.#setting.dispatchContext.guarding.chain.scopes) !== undefined;
  }

  #stop(why: string): Next {
    this.#setting.notice(why);
    return "stop";
  }
}

function cureForWrites(grants: readonly string[]): string {
  if (grants.length === 0) return "";
  return `To permit it, the user can add ${JSON.stringify(grants)} to sandbox.writable in their policy.`;
}

function earlierRun({ exitCode, stdout, stderr }: CommandOutcome, number: number, next: Next): string {
  const streams = Object.entries({ stdout, stderr }).filter(([, text]) => text.trim());
  return [
    `The command was run again${next === "outside" ? " outside the sandbox" : ""}, and its result is the last run's. ` +
      `Run ${number} was blocked and exited with ${exitCode}, and what it had done by then stands.`,
    ...streams.map(([name, text]) => `Its ${name}:\n${cut(text.trimEnd(), SHOWN_BYTES)}`),
  ].join("\n");
}
