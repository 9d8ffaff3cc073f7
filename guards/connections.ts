// Judges the connections that a sandboxed command makes, one at a time, as they happen.
import { hostEffect, normalHost, withPort } from "./addresses.ts";
import type { GuardChain } from "./chain.ts";
import type { HostEffect } from "./effect.ts";
import type { Scope } from "./policy/policy.ts";
import { RuleIndex } from "./policy/rule-set.ts";
import { isPrivateDefault } from "./policy/settings.ts";
import { type GuardContext, RuleEvaluation } from "./rule-evaluation.ts";
import { isStricter, type Ruling } from "./verdict.ts";

export interface Destination {
  /** A name or an address, as the command gave it. */
  host: string;
  port: number;
  /** What the name resolved to, once that is known. */
  address?: string;
}

/** A rule on one of these is about the same servers as a rule on another. */
const LOCALHOST = ["localhost", "127.0.0.1", "::1"];
const GRANTED: Ruling = { decision: "allow", rule: "mode", reason: "The command has the network.", layer: "mode" };

/** `granted` says that the command has the network. Then only a rule objects, and private addresses are open. */
export function judgeConnection(
  chain: GuardChain,
  call: { tool: string; context: GuardContext; granted: boolean },
  { host, port, address }: Destination,
): Ruling {
  const { tool, context, granted } = call;
  const rules = chain.rules.forTool(tool);
  const applicable = granted
    ? new RuleIndex(rules.all.filter(({ source, scope }) => !isPrivateDefault(source, scope)))
    : rules;
  const evaluation = new RuleEvaluation(applicable, [], context, chain.layout.workspace);
  const rulingsOn = (name: string): Ruling[] =>
    spellings(name).flatMap((spelling) => evaluation.byRules(effectOf(spelling, port, address)) ?? []);

  const onName = rulingsOn(host);
  const onAddress = address === undefined ? [] : rulingsOn(address);
  // An allow on either lifts a default on the other, as it does for one effect.
  const lifted = [...onName, ...onAddress].some(({ decision }) => decision === "allow");
  const rulings = [...onName, ...onAddress].filter(
    ({ layer, decision }) => !lifted || layer === "rule" || decision === "allow",
  );
  if (rulings.length > 0)
    return rulings.reduce((held, next) => (isStricter(next.decision, held.decision) ? next : held));
  if (granted) return GRANTED;

  // Nobody saw this connection coming, so neither --confirm nor an allow for the tool has spoken for it.
  if (context.mode === "yolo") return GRANTED;
  return { decision: "ask", rule: "mode", reason: `${withPort(host, port)}: No rule allows it.`, layer: "mode" };
}

/** The narrowest pattern that a person would want to allow: a host, or one port of this machine. */
export function hostPattern({ host, port }: Destination): string {
  const effect = effectOf(host, port);
  if (effect.reach !== "loopback") return effect.host;
  return withPort(LOCALHOST.includes(effect.host) ? "127.0.0.1" : effect.host, port);
}

/** Whether some rule allows commands a loopback host by name. A bare `*` does not open this machine's ports. */
export function opensLoopback(scopes: readonly Scope[]): boolean {
  const isLocal = (pattern: string): boolean => /^(localhost$|127\.|::1$)/.test(normalHost(pattern));
  return scopes
    .flatMap(({ policy }) => policy.rules ?? [])
    .some(
      ({ decision, via, hosts, addresses }) =>
        decision === "allow" && via !== "tool" && (hosts?.some(isLocal) || addresses?.includes("loopback")),
    );
}

function spellings(host: string): string[] {
  const name = normalHost(host);
  // Dialling the unspecified address reaches this machine.
  return [...LOCALHOST, "0.0.0.0", "::"].includes(name) ? [...new Set([name, ...LOCALHOST])] : [name];
}

function effectOf(host: string, port: number, address?: string): HostEffect {
  return { ...hostEffect(`http://${withPort(host, port)}/`, address), port, via: "argument" };
}
