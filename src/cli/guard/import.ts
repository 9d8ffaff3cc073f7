import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { reconcile } from "#integrations/policy-import/reconcile.ts";
import { policyText, reportText } from "#integrations/policy-import/render.ts";
import { findSources, readSource } from "#integrations/policy-import/sources.ts";
import type { Invocation } from "../invocation.ts";
import { EXIT, stderr, stdout } from "../process.ts";

/** Prints Claude Code's and Codex's rules as a policy. It loads no policy of ours, since the shell may just have emptied that file. */
export async function importRules({ flags, words, env }: Invocation): Promise<number> {
  const folders = findFolders(flags.workspace ?? ".", env);
  const files = words.length > 0 ? words : findSources(folders, env, Boolean(flags.user));
  const read = files.flatMap((file) => readSource(file, folders, env));
  const entries = reconcile(read, environmentOf(folders));
  stdout(policyText(entries));
  stderr(reportText(entries));
  return EXIT.ok;
}
