// After a sandboxed command: tells of what it changed only privately, and asks before git gets a hook or a setting
// that would run a program.

import type { Call } from "#guards/chain.ts";
import { messageOf } from "#guards/errors.ts";
import { sandboxRequiredBy } from "#guards/policy/settings.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { HeldChange } from "#system/process/confinement.ts";
import type { ApprovalRequest } from "./approver.ts";
import type { DispatchContext } from "./context.ts";

/** What the user has refused, by session: git-lfs tries to install its hooks at every turn. */
const refusals = new WeakMap<object, Set<string>>();

export async function settleHeldChanges(
  { services, approver, questions, guarding }: DispatchContext,
  { tool, args }: Call,
  notice: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const { shell, workspace } = services;
  if (!shell?.aftermath) return;
  const { notices, held } = await shell.aftermath();
  for (const text of notices) notice(text);
  if (held.length === 0) return;

  const refused = refusals.get(shell) ?? new Set();
  refusals.set(shell, refused);
  const keys = held.map(({ path, after }) => `${path}\0${after}`);
  const names = held.map(({ what }) => what).join(", ");
  const notSaved = (why: string): void =>
    notice(
      `Not saved in the repository: ${names}. ${why} Later commits and pushes go without them: no checks run, and Git LFS uploads only pointers. The user can run the command in their own terminal.`,
    );
  if (sandboxRequiredBy(guarding.chain.scopes)) return notSaved("The policy lets nothing run outside the sandbox.");
  if (!approver)
    return notSaved("A hook or such a setting runs programs outside the sandbox, and nobody is here to ask.");
  if (keys.every((key) => refused.has(key))) return notSaved("The user has refused this before.");

  const request: ApprovalRequest = {
    tool,
    args,
    kind: "changes",
    diffs: held.map((change) => diffOf(change, workspace.name(change.path))),
    reasons: [
      `The command wants to save ${names}.`,
      "Your own git could then run programs from it, outside the sandbox.",
    ],
    always: {},
  };
  const approval = await questions.add(true, () => approver.approve(request, signal)).catch(() => undefined);
  if (!approval) return notSaved("The question was left unanswered.");
  if (approval.answer === "no") {
    for (const key of keys) refused.add(key);
    return notSaved(`The user refused.${approval.note ? ` They say: ${approval.note}` : ""}`);
  }
  for (const { what, apply } of held) {
    await apply().catch((error) => notice(`Could not save ${what}: ${messageOf(error)}`));
  }
}

/** The whole of both texts, since all of a hook will run. */
function diffOf({ before, after }: HeldChange, path: string): FileDiff {
  const marked = (sign: string, text: string): string[] =>
    text === ""
      ? []
      : text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => sign + line);
  const [removed, added] = [marked("-", before), marked("+", after)];
  const header = `@@ -${Math.min(removed.length, 1)},${removed.length} +${Math.min(added.length, 1)},${added.length} @@`;
  const patch = [header, ...removed, ...added].join("\n");
  return { path, kind: "modify", patch, added: added.length, removed: removed.length };
}
