// A git command in one spelling, so that a rule need not list the others.
import type { Word } from "../../effect.ts";
import { Arguments, known, list, startOf } from "../options.ts";
import type { Usage } from "../usage.ts";
import { byName } from "./program.ts";

/** Each short flag, and after a colon the long ones that it stands for. */
const LONG_FORMS = byName(
  {
    checkout: "-f:--force -p:--patch",
    switch: "-f:--force",
    restore: "-S:--staged -W:--worktree",
    "clean rm checkout-index worktree submodule prune": "-f:--force -n:--dry-run",
    push: "-f:--force -d:--delete -n:--dry-run",
    branch: "-f:--force -d:--delete -D:--delete:--force -M:--move:--force -C:--copy:--force",
    "tag update-ref": "-f:--force -d:--delete",
  },
  (forms) => list(forms).map((form) => form.split(":")),
);
const GRAMMAR = {
  valued:
    list(`-b -B -c -s -e -o -m -U --orphan --source --exclude --conflict --unified --inter-hunk-context --push-option
    --message --create --pathspec-from-file`),
};
/** Their first operand is a verb too. */
const GROUPS = new Set(list("stash worktree reflog remote submodule notes lfs bisect sparse-checkout"));

export function gitVerbs(name: string, args: readonly Word[]): Pick<Usage, "verbs" | "implied" | "impliedByFile"> {
  const parsed = new Arguments(args, name === "branch" ? {} : GRAMMAR);
  const { operands, separator } = parsed;
  const [first] = operands;
  const implied = (LONG_FORMS.get(name) ?? []).flatMap(([short = "", ...long]) => (parsed.has(short) ? long : []));
  const verbs = GROUPS.has(name) ? [name, known(first) ?? ""] : [name];
  if (name === "restore" && !parsed.has("-S", "--staged")) implied.push("--worktree");
  if (name === "push" && operands.some((word) => startOf(word).startsWith("+"))) implied.push("--force");
  if (name === "push" && operands.some((word) => word !== ":" && startOf(word).startsWith(":")))
    implied.push("--delete");
  if (name !== "checkout" || parsed.has("-b", "-B", "--orphan")) return { verbs, implied };
  // `git checkout` of files is `git restore --worktree`. A lone operand is a file only if there is one of that name.
  const takesMode = parsed.has("-t", "--track", "--recurse-submodules");
  const namesFiles =
    operands.length > (separator ?? (takesMode ? 2 : 1)) ||
    /^[.:]|[*?]/.test(known(first) ?? "") ||
    parsed.has("-p", "--patch", "--pathspec-from-file", "--ours", "--theirs");
  if (namesFiles) return { verbs, implied: [...implied, "--worktree"] };
  return { verbs, implied, impliedByFile: separator === undefined && first ? [first, "--worktree"] : undefined };
}
