// Turns the calls that a host reports into evidence. A guard shares one with its children.

import { createHash, type Hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Call, GuardChain } from "../chain.ts";
import { awaitedCommands, passesOf } from "../conditions.ts";
import type { PathEffect, ResolvedEffect } from "../effect.ts";
import { Evidence, newIntactFiles } from "../evidence.ts";
import type { GuardState } from "../guard.ts";
import { IgnoreRules } from "../ignore-rules.ts";
import type { GuardEnvironment, Machine } from "../machine.ts";
import type { Rule } from "../policy/policy.ts";

export class RecordedCalls {
  readonly evidence = new Evidence();
  /** Every read, since a child that is made later may have a rule that waits for any of them. */
  readonly #reads: PathEffect[] = [];
  readonly #called = new Set<string>();
  /** How many of them each chain has been shown. */
  readonly #shown = new WeakMap<GuardChain, number>();
  /** Files that a judged call would create. They count as made once it is reported. */
  readonly #expected = new Set<string>();
  /** The rules with `unless`, of this guard and of all its children. */
  readonly #awaiting = new Map<string, Rule>();

  watch({ rules }: GuardChain): void {
    for (const { source } of rules.all) {
      if (source.unless) this.#awaiting.set(JSON.stringify(source.unless), source);
    }
  }

  /** `state`, with what has been recorded. It looks at the files only if that could decide this call. */
  addTo(state: GuardState, { tool, effects }: Call, chain: GuardChain): GuardState {
    const { evidence } = this;
    const runs = effects.some(({ kind }) => kind === "command" || kind === "program");
    if (evidence.passed.length > 0 && chain.rules.awaitsPassFor(tool, runs))
      evidence.noteFiles(fingerprint(chain.layout));
    evidence.noteReads(chain, this.#reads.slice(this.#shown.get(chain)));
    this.#shown.set(chain, this.#reads.length);
    return {
      ...state,
      passed: [...(state.passed ?? []), ...evidence.passed],
      read: [...(state.read ?? []), ...evidence.read],
      called: [...(state.called ?? []), ...this.#called],
      made: [...(state.made ?? []), ...evidence.made],
    };
  }

  /** Call before a call runs, while it can still be seen which files are new. */
  expect(effects: readonly ResolvedEffect[], chain: GuardChain): void {
    for (const path of newIntactFiles(chain, effects)) this.#expected.add(path);
  }

  /** Call once a call has run. */
  note(call: Call, state: GuardState, passed: boolean, chain: GuardChain): void {
    this.#called.add(call.tool);
    const effects = chain.resolve(call);
    for (const effect of effects) {
      if (effect.kind !== "path") continue;
      // A host does not say which files its search showed, so all that it could have shown count.
      const deep = effect.deep ?? (call.tool === "grep" ? "visible" : undefined);
      if (effect.access === "read") this.#reads.push({ ...effect, deep });
      else if (this.#expected.delete(effect.real)) this.evidence.noteMade([effect.real]);
    }
    const awaited = [...this.#awaiting.values()].flatMap((rule) => awaitedCommands(rule, state));
    const commands = passesOf(call.effects, effects, chain.layout.workspace, awaited);
    if (commands.length > 0) this.evidence.noteRun(commands, passed, fingerprint(chain.layout));
  }
}

/** Git's records, and the agent's. */
const SKIPPED = [".git", ".agent"];

/** Differs whenever a file that is not ignored has been written, added or removed. It opens none of them. */
function fingerprint({ machine, workspace }: GuardEnvironment): string {
  const hash = createHash("sha256");
  const excluded = new IgnoreRules().with(workspace, machine.readText(join(workspace, ".git/info/exclude")));
  addFolder(hash, workspace, machine, excluded);
  return hash.digest("hex");
}

function addFolder(hash: Hash, folder: string, machine: Machine, outer: IgnoreRules): void {
  const rules = outer.with(folder, machine.readText(join(folder, ".gitignore")));
  for (const { name, kind } of machine.list(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, name);
    if (SKIPPED.includes(name) || rules.ignores(path, kind === "folder")) continue;
    if (kind === "folder") {
      addFolder(hash, path, machine, rules);
      continue;
    }
    const stats = lstatSync(path, { throwIfNoEntry: false });
    hash.update(`${path}\0${stats?.size} ${stats?.ino} ${stats?.mtimeMs} ${stats?.ctimeMs}\0`);
  }
}
