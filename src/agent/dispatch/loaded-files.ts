// A command has tried to load a hidden file, such as `.env`. The user is asked once, and the answer is kept.

import { basename, resolve } from "node:path";
import type { Call, Judgement } from "#guards/chain.ts";
import { cureForHidden, readableFiles } from "#guards/hidden-files.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { Confinement } from "#system/process/confinement.ts";
import type { CommandOutcome } from "#system/process/shell.ts";
import type { Approvals } from "./approvals.ts";
import type { DispatchContext } from "./context.ts";

const SEARCHED = 32_000;
const DENIED = /permission denied|not permitted|EACCES|EPERM/i;
const TERMS =
  "A yes is saved for this workspace. The model still cannot read it, and its values are masked in what commands print.";

export interface Asking {
  dispatchContext: DispatchContext;
  approvals: Approvals;
  call: Call;
  notice(text: string): void;
}

/** For a line that is refused only for the files that it names to be loaded. True when it is to be judged again. */
export async function offerNamedFiles(asking: Asking, { findings }: Judgement): Promise<boolean> {
  const { approver, guarding } = asking.dispatchContext;
  const files = findings.filter(({ decision }) => decision === "deny").map(({ loads }) => loads);
  if (!approver || files.length === 0 || !files.every((file) => file !== undefined)) return false;
  // The refusal says all that there is to say.
  if (!(await offerHiddenFiles({ ...asking, notice() {} }, [...new Set(files)], ""))) return false;
  const readable = readableFiles(guarding.chain.scopes, guarding.chain.layout);
  return files.every((file) => readable.includes(file));
}

/** Those that the sandbox saw opened, and, where it cannot see that, those that the command complains of. */
export function triedFiles(
  { services, guarding }: DispatchContext,
  confinement: Confinement,
  outcome?: CommandOutcome,
): string[] {
  const seen = services.shell?.hiddenReads?.() ?? [];
  const mayAsk = confinement.paths.loading?.mayAsk;
  if (!mayAsk) return [];
  const { machine, workspace } = guarding.chain.layout;
  const lines = [outcome?.stderr, outcome?.stdout].flatMap((text = "") => text.slice(-SEARCHED).split("\n"));
  const words = lines.filter((line) => DENIED.test(line)).flatMap((line) => line.match(/[^\s'"‘’`:,()]+/g) ?? []);
  const named = words.filter((word) => basename(word).includes(".")).map((word) => resolve(workspace, word));
  const tried = new Set([...seen, ...(outcome?.attempts?.hidden ?? []), ...named]);
  for (const path of outcome?.attempts?.refused ?? []) if (!seen.includes(path)) tried.delete(path);
  return [...tried].filter((path) => machine.kind(path) === "file" && mayAsk(path));
}

/** True when commands may load them from now on. `then` says what follows a yes. */
export async function offerHiddenFiles(asking: Asking, files: readonly string[], then: string): Promise<boolean> {
  const { dispatchContext, approvals, call, notice } = asking;
  const { guarding, services } = dispatchContext;
  const names = files.map((file) => services.workspace.name(file));
  const what = `The command tried to load ${names.join(", ")}, which the sandbox hides.`;
  const hidden = (why: string): false => {
    notice(`${what} Whatever it built or ran went without those values. ${why}`);
    return false;
  };
  const lock = lockedBy(guarding.chain.scopes, "sandbox");
  if (lock) return hidden(`${lock.origin} locks the sandbox, so only that file can list it in sandbox.readable.`);
  if (files.every((file) => guarding.keptHidden.has(file))) return hidden("The user has chosen to keep it hidden.");

  const reply = await approvals.offer(call, { kind: "load", reasons: [what, TERMS, then].filter(Boolean), always: {} });
  if (!reply) return hidden(cureForHidden(names));
  if (reply.objection !== undefined) {
    for (const file of files) guarding.keptHidden.add(file);
    return hidden(reply.objection);
  }
  guarding.remember(
    files.map((readable) => ({ readable })),
    { save: !reply.byPlugin },
  );
  learnSecrets(dispatchContext);
  return true;
}

/** For a terminal or a background job, which is not run again. */
export async function offerToJobs(asking: Asking, confinement: Confinement): Promise<void> {
  const files = triedFiles(asking.dispatchContext, confinement);
  if (files.length === 0 || !(await offerHiddenFiles(asking, files, "What is running must be started again."))) return;
  const names = files.map((file) => asking.dispatchContext.services.workspace.name(file)).join(", ");
  asking.notice(`Commands may load ${names} from now on. The one that tried went without it, so start it again.`);
}

/** Reads the files anew, since the user may have edited them. */
export function learnSecrets({ guarding, secrets, secretsIn }: DispatchContext): void {
  const { scopes, layout } = guarding.chain;
  for (const file of readableFiles(scopes, layout))
    for (const [name, value] of secretsIn?.(file) ?? []) secrets.add(name, value);
}
