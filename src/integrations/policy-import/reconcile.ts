// Names the imported rules, and drops the patterns and examples that would fail `guard test`.
import { GuardChain } from "#guards/chain.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import { deadRules } from "#guards/policy/dead-rules.ts";
import { checkExamples } from "#guards/policy/examples.ts";
import { PolicyError, type Rule } from "#guards/policy/policy.ts";
import { changed, type Entry, leftOut } from "./entry.ts";

export interface NamedEntry extends Entry {
  rule?: Rule;
}

export function reconcile(entries: readonly Entry[], environment: GuardEnvironment): NamedEntry[] {
  const all = named(entries);
  // Without what narrows an exact command, which would hide that a deny covers it.
  const rules = all.flatMap(({ rule }) => (rule ? { ...rule, except: undefined, changes: undefined } : []));
  const faults = deadRules(new GuardChain([{ origin: "import", policy: { rules } }], environment), []);
  const overruled = faults.filter((fault) => fault.includes("can never decide"));
  return all.map((entry) => withSoundExamples(withoutOverruled(entry, overruled), environment));
}

function named(entries: readonly Entry[]): NamedEntry[] {
  const counts = new Map<string, number>();
  return entries.map(({ rule, ...entry }) => {
    if (!rule) return entry;
    const [subject = ""] = rule.commands ?? rule.paths ?? rule.hosts ?? rule.tools ?? [];
    const words = `${rule.decision} ${rule.access?.[0] ?? ""} ${subject}`.toLowerCase().match(/[a-z\d]+/g) ?? [];
    const name = words.slice(0, 5).join("-").slice(0, 48);
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return { ...entry, rule: { id: count > 1 ? `${name}.${count}` : name, ...rule } };
  });
}

/** A deny that has become wider can leave another rule nothing to decide. */
function withoutOverruled(entry: NamedEntry, faults: readonly string[]): NamedEntry {
  const { rule, file, original } = entry;
  if (!rule?.commands) return entry;
  const isOverruled = (pattern: string): boolean =>
    faults.some((fault) => fault.includes(`"${rule.id}", "${pattern}" can`));
  const commands = rule.commands.filter((pattern) => !isOverruled(pattern));
  if (commands.length === 0) return { file, original, notes: leftOut("an imported deny covers all of it").notes };
  if (commands.length === rule.commands.length) return entry;
  const note = changed("the alternatives that an imported deny covers are left out");
  return { ...entry, rule: { ...rule, commands }, notes: [...entry.notes, note] };
}

/** An example that fails would stop every start. */
function withSoundExamples(entry: NamedEntry, environment: GuardEnvironment): NamedEntry {
  const { rule } = entry;
  if (!rule?.examples) return entry;
  const notes = [...entry.notes];
  const examples: Rule["examples"] = {};
  for (const list of ["match", "noMatch"] as const) {
    for (const example of rule.examples[list] ?? []) {
      if (example.trim() && holds({ ...rule, examples: { [list]: [example] } }, environment))
        examples[list] = [...(examples[list] ?? []), example];
      else notes.push(changed(`its ${list} example ${JSON.stringify(example)} does not hold here, and is left out`));
    }
  }
  return { ...entry, notes, rule: { ...rule, examples: examples.match || examples.noMatch ? examples : undefined } };
}

function holds(rule: Rule, environment: GuardEnvironment): boolean {
  try {
    return checkExamples([{ origin: "import", policy: { rules: [rule] } }], environment).failures.length === 0;
  } catch (error) {
    if (error instanceof PolicyError) return false;
    throw error;
  }
}
