// How a call's commands run: in the OS sandbox or not, with the network or not. Both hold for the whole line.
import type { CommandEffect, PathEffect, ResolvedEffect } from "./effect.ts";
import { filesUnder } from "./files-under.ts";
import type { Machine } from "./machine.ts";
import type { Scope } from "./policy/policy.ts";
import type { Finding, GuardContext, RuleEvaluation } from "./rule-evaluation.ts";
import type { Ruling } from "./verdict.ts";

const MOST_FILES = 100_000;

export interface Containment {
  sandboxed: boolean;
  network: boolean;
  /** It needs the network, and gets it host by host in place of a grant. */
  byHost?: boolean;
  /** Questions and refusals about the sandbox and the network. */
  findings: Finding[];
}

export interface ContainmentOptions {
  context: GuardContext;
  /** The scope that allows no way out of the sandbox. */
  requiredBy: Scope | undefined;
  /** The caller asked for the network. */
  wantsNetwork: boolean;
}

/** A line leaves the sandbox, or gets the network, only if each command in it that has effects is allowed to. */
export function contain(
  commands: readonly CommandEffect[],
  evaluation: RuleEvaluation,
  options: ContainmentOptions,
): Containment {
  const { context, requiredBy } = options;
  const active = commands.filter(
    ({ changes, reaches, network }) => changes !== undefined || reaches !== undefined || network,
  );
  const mayLeaveSandbox = (command: CommandEffect): boolean =>
    evaluation.permissions(command).some(({ sandbox }) => sandbox === false);
  const leavesSandbox = context.mode === "yolo" || (active.length > 0 && active.every(mayLeaveSandbox));
  const sandboxed = context.sandbox !== undefined && (requiredBy !== undefined || !leavesSandbox);

  // Where there is no sandbox, allowing a command has given it the network already.
  const hasNetwork = (command: CommandEffect): boolean =>
    evaluation
      .permissions(command)
      .some((rule) => rule.network || rule.sandbox === false || (!sandboxed && !rule.default));
  const lacking = active.filter((command) => !hasNetwork(command));
  const needsNetwork = active.some(({ network }) => network || options.wantsNetwork);
  // Such a line needs no grant: it reaches the allowed hosts, and the proxy asks about any other.
  const knownHosts = !options.wantsNetwork || (evaluation.namesHosts && lacking.every(({ network }) => network));
  const byHost =
    sandboxed && context.proxied && needsNetwork && lacking.length > 0 && knownHosts && evaluation.allowsHosts();
  const findings: Finding[] = (needsNetwork ? lacking : [])
    .toSorted((a, b) => Number(b.network) - Number(a.network))
    .map((command) => {
      const what =
        command.network || options.wantsNetwork
          ? evaluation.name(command)
          : `${evaluation.name(command)}, with the rest of its line`;
      const effect: ResolvedEffect = { kind: "network", what, command };
      return { ...evaluation.askMode(effect, sandboxed), effect };
    });

  if (byHost && findings.some(({ decision }) => decision === "ask"))
    return { sandboxed, network: false, byHost, findings: [] };
  if (requiredBy && !sandboxed) findings.push(...active.map((effect) => ({ ...noSandbox(requiredBy), effect })));
  return { sandboxed, network: active.length > 0 && (needsNetwork || lacking.length === 0), findings };
}

function noSandbox({ origin }: Scope): Ruling {
  const reason =
    "The policy runs commands only in an OS sandbox, and there is none here. Use read-only commands, or ask the user to run cst-ptc doctor.";
  return { decision: "deny", rule: "sandbox-required", origin, reason, layer: "rule" };
}

/**
 * A recursive read that no sandbox filters would show the files under it that may not be read. It asks rather than
 * refuses, because the command's own options may well leave those out.
 */
export function unfilteredReads(
  effects: readonly ResolvedEffect[],
  evaluation: RuleEvaluation,
  machine: Machine,
  yolo: boolean,
): Finding[] {
  return effects.flatMap((effect) =>
    effect.kind === "path" && effect.folder && effect.deep
      ? (unfilteredRead(effect, evaluation, machine, yolo) ?? [])
      : [],
  );
}

function unfilteredRead(
  effect: PathEffect,
  evaluation: RuleEvaluation,
  machine: Machine,
  yolo: boolean,
): Finding | undefined {
  let worst: Ruling | undefined;
  let count = 0;
  for (const file of filesUnder(effect, machine)) {
    if (++count > MOST_FILES && !yolo) return { ...(worst ?? tooManyFiles(evaluation.name(effect))), effect };
    const ruling = evaluation.byRules(file);
    if (!ruling || ruling.decision === "allow" || (yolo && ruling.layer === "default")) continue;
    const reason = `${evaluation.name(file)}: A recursive read would show it, and no OS sandbox hides it. Use tools.grep, or name the folders to read.`;
    const question: Ruling = { ...ruling, decision: "ask", reason };
    if (question.layer === "rule") return { ...question, effect };
    worst ??= question;
  }
  return worst && { ...worst, effect };
}

function tooManyFiles(folder: string): Ruling {
  const reason = `${folder}: It holds over ${MOST_FILES} files, too many to check. Use tools.grep, or name the folders to read.`;
  return { decision: "ask", rule: "mode", reason, layer: "mode" };
}
