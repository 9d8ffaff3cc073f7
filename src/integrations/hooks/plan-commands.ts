// `cst-ptc guard goal` and `guard todo`. The hook records them when it sees the call, since only it knows the session.

import { ConfigError } from "#guards/config/config-error.ts";
import type { Effect } from "#guards/effect.ts";
import { literalWords, shellLine } from "#guards/shell/quoting.ts";
import { selfCommand } from "#system/process/self.ts";
import type { Change, HostGoal } from "./session-state.ts";

export interface PlanCommand {
  action: "goal" | "todo";
  words: string[];
  check?: string;
}

/** How a host's model can start this executable. */
export function ownName(): string {
  return Bun.which("cst-ptc") ? "cst-ptc" : shellLine(selfCommand());
}

/** Only a call that is this one command, in plain words, with nothing before, after or inside it. */
export function planCommandIn(effects: readonly Effect[]): PlanCommand | undefined {
  const [effect, ...others] = effects;
  const words = (effect && others.length === 0 && wordsOf(effect)) || [];
  const program = [["cst-ptc"], selfCommand()].find((own) => own.every((word, index) => words[index] === word));
  const [guard, action, ...rest] = program ? words.slice(program.length) : [];
  if (guard !== "guard" || (action !== "goal" && action !== "todo")) return undefined;
  const split = rest.flatMap((word) => (word.startsWith("--check=") ? ["--check", word.slice(8)] : word));
  const at = split.indexOf("--check");
  const given = at < 0 ? split : split.toSpliced(at, 2);
  if (given.some((word) => word.startsWith("-"))) return undefined;
  return { action, words: given, check: at < 0 ? undefined : split[at + 1] };
}

function wordsOf(effect: Effect): readonly string[] | undefined {
  if (effect.kind === "command") return literalWords(effect.line.replace(/ 2>&1\s*$/, ""));
  if (effect.kind !== "program") return undefined;
  const [shell = "", flag = "", line = ""] = effect.argv;
  const isWrapped = effect.argv.length === 3 && /^(\/(usr\/)?bin\/)?(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isWrapped ? literalWords(line) : effect.argv;
}

/** A check that has not passed yet carries over to a goal that names none. */
export function changeOf({ action, words, check }: PlanCommand, earlier?: HostGoal): Change {
  const given = words.filter((word) => word.trim());
  if (given.length === 0) {
    const form = action === "goal" ? '"OBJECTIVE" [--check "COMMAND"]' : '"WHAT YOU DO NOW" ["WHAT COMES NEXT"…]';
    throw new ConfigError(`guard ${action} needs words: cst-ptc guard ${action} ${form}.`);
  }
  if (action === "goal") {
    const unmet = earlier?.phase === "active" ? earlier.check : undefined;
    return { type: "goal", goal: { objective: given.join(" "), check: check?.trim() || unmet, phase: "active" } };
  }
  return {
    type: "todos",
    todos: given.map((content, index) => ({ id: `own-${index}`, content, status: index ? "pending" : "in_progress" })),
  };
}
