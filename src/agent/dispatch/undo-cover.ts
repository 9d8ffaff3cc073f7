// What is done before a call runs so that it loses nothing: a question when undo could not take it back.

import type { Call, Judgement } from "#guards/chain.ts";
import { type CommandEffect, isChange, type PathEffect } from "#guards/effect.ts";
import { shownFrom, within } from "#guards/paths.ts";
import type { Finding } from "#guards/rule-evaluation.ts";
import { prevailing } from "#guards/verdict.ts";
import type { CommandCall } from "#system/files/journal.ts";
import type { Workspace } from "#system/files/workspace.ts";
import { maskError, masksIn } from "#text/placeholders.ts";

/** Why undo could not take the call back, in a phrase. Undefined when it could, or when the call changes nothing. */
export async function coverProblem(
  { effects, sandboxed }: Judgement,
  workspace: Workspace,
): Promise<string | undefined> {
  const changes = effects.filter((effect) => isChange(effect) && effect.kind !== "delegate");
  if (changes.length === 0) return undefined;
  const command = changes.some(({ kind }) => kind !== "path");
  const paths = displacing(effects, workspace.root)
    .filter(({ folder, access }) => !folder || access === "delete")
    .map(({ real }) => real);
  return workspace.journal.coverProblem?.({ watched: sandboxed, command, paths });
}

/** Adds a question for each file that the call deletes or overwrites, and each command that may do so unseen, unless one of the user's rules allows that. */
export function askingAboutLoss(judgement: Judgement, problem: string, workspace: string): Judgement {
  const allowed = judgement.findings.filter(({ decision, layer }) => decision === "allow" && layer === "rule");
  const known = displacing(judgement.effects, workspace);
  const questions = (known.length > 0 ? known : changingUnseen(judgement.effects))
    .filter((effect) => !allowed.some((finding) => finding.effect === effect))
    .map((effect): Finding => {
      const loss =
        effect.kind === "command"
          ? "may delete or overwrite files"
          : `${effect.access === "delete" ? "deletes" : "overwrites"} ${shownFrom(workspace, effect.real)}`;
      const reason = `It ${loss}, and undo could not take that back: ${problem}.`;
      return { decision: "ask", rule: "undo-cover", layer: "default", reason, effect };
    });
  const [first] = questions;
  if (!first) return judgement;
  const { decision, rule, origin, reason, layer } = prevailing(first, judgement);
  return { ...judgement, decision, rule, origin, reason, layer, findings: [...judgement.findings, ...questions] };
}

/** For a loss that shows only as a command runs. A call that was known to be uncovered has had its question. */
export function askingBeforeLoss(
  call: Call & { uncovered?: string },
  approvals: { clear(call: Call & { uncovered?: string }): Promise<void> },
): CommandCall["beforeLoss"] {
  if (call.uncovered) return undefined;
  return (effect, uncovered) => approvals.clear({ tool: call.tool, args: call.args, effects: [effect], uncovered });
}

/** Throws if a command line holds the mask of a secret and changes a file that exists. File tools check their own text. */
export function refuseMaskedCommand(call: Call, { effects }: Judgement, workspace: string): void {
  const file = displacing(effects, workspace).find(({ access, via }) => access === "modify" && via);
  if (!file) return;
  const texts = call.effects.flatMap((effect) => {
    if (effect.kind === "program") return effect.argv;
    return effect.kind === "command" ? effect.line : [];
  });
  const [found] = texts.flatMap(masksIn);
  if (found) throw maskError(shownFrom(workspace, file.real), found);
}

/** Scripts, and commands that change something without naming what. */
function changingUnseen(effects: Judgement["effects"]): CommandEffect[] {
  const namesFiles = effects.some((effect) => effect.kind === "path" && effect.access !== "read");
  return effects
    .filter((effect) => effect.kind === "command")
    .filter(({ changes, script }) => changes && (script || !namesFiles));
}

/** The effects that delete or overwrite something in the workspace. */
function displacing(effects: Judgement["effects"], workspace: string): PathEffect[] {
  return effects
    .filter((effect) => effect.kind === "path")
    .filter(
      ({ access, real }) => (access === "modify" || access === "delete") && within(workspace, real) !== undefined,
    );
}
