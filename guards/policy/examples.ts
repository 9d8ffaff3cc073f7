// Tests rules against their own examples, on a machine with no files, so that the result is the same everywhere.
import type { Effect, ResolvedEffect } from "../effect.ts";
import { messageOf } from "../errors.ts";
import { emptied, type GuardEnvironment, type Machine } from "../machine.ts";
import { resolveEffects } from "../resolve.ts";
import { type CompiledRule, compileScope } from "./compile.ts";
import { anyOf, type Match } from "./match.ts";
import { PolicyError, type Scope } from "./policy.ts";

export interface ExampleReport {
  checked: number;
  /** One line each, with the rule's place. */
  failures: string[];
}

export function checkExamples(scopes: readonly Scope[], environment: GuardEnvironment): ExampleReport {
  const machine = emptied(environment.machine);
  const layout = { ...environment, machine, roots: [environment.workspace] };
  const report: ExampleReport = { checked: 0, failures: [] };
  for (const scope of scopes) {
    const rules = scope.policy.rules?.filter(({ examples }) => examples);
    for (const rule of compileScope({ ...scope, policy: { rules } }, layout)) {
      const { match = [], noMatch = [] } = rule.source.examples ?? {};
      const test = (example: string): Match => matches(rule, example, machine, scope.base ?? environment.workspace);
      const fail = (example: string, fault: string): string =>
        `${rule.origin}: the rule "${rule.source.id}" ${fault} "${example}". Mend the rule, or the example.`;
      report.checked += match.length + noMatch.length;
      // What depends on the branch of the day is "maybe", which fails neither list.
      report.failures.push(
        ...match
          .filter((example) => test(example) === false)
          .map((example) => fail(example, "does not match its example")),
        ...noMatch
          .filter((example) => test(example) === true)
          .map((example) => fail(example, "matches its noMatch example")),
      );
    }
  }
  return report;
}

/** An example is read as whatever the rule selects: a tool's name, a path, a host, or a command that has one. */
function matches(rule: CompiledRule, example: string, machine: Machine, cwd: string): Match {
  if (rule.kinds.length === 0) return rule.coversTool(example);
  const isLine = rule.kinds.includes("command") || /\s/.test(example);
  const readings: Effect[] = isLine ? [{ kind: "command", line: example }] : [];
  const { hosts, addresses, paths, outside } = rule.source;
  if (hosts || addresses)
    readings.push({ kind: "fetch", url: example.includes("://") ? example : `http://${example}` });
  if (paths || outside) readings.push({ kind: "read", path: example });
  const effects = readings.flatMap((reading) => {
    try {
      const resolved = resolveEffects([reading], { machine, cwd, branches: true });
      return resolved.flatMap((effect) => variants(effect, reading.kind === "read", example.endsWith("/")));
    } catch (error) {
      // It is not a URL, say, but it may still be a path.
      if (readings.length > 1) return [];
      throw new PolicyError(`${rule.origin}: the example "${example}" cannot be read. ${messageOf(error)}`);
    }
  });
  return anyOf(effects, (effect) => rule.covers(effect));
}

/** A bare path stands for every use of it, and a file that a command writes may or may not exist. */
function variants(effect: ResolvedEffect, bare: boolean, folder: boolean): ResolvedEffect[] {
  if (effect.kind !== "path") return [effect];
  if (!bare) return effect.access === "create" ? [effect, { ...effect, access: "modify" }] : [effect];
  const accesses = ["read", "create", "modify", "delete"] as const;
  return accesses.flatMap((access) => [
    { ...effect, access, folder },
    { ...effect, access, folder, via: "argument" as const },
  ]);
}
