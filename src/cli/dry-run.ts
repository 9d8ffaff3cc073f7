// `run --dry-run`: the program works in a private copy of the workspace, which is compared and then removed.
import { TOOL_NAMES } from "#config/tools.ts";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { conceal } from "#log/log.ts";
import type { PrivateCopy } from "#system/copy/copy.ts";
import { openCopy } from "#system/copy/open-copy.ts";
import { shellGrammar } from "#system/process/find-shell.ts";
import type { Setup } from "./invocation.ts";

/** Memory, plugins and MCP servers keep their state outside the copy, where a change would last. */
const LASTING = ["memory_set", "memory_delete"];

const NOT_COMPARED = "What its commands would do to ignored files, node_modules and git is not shown.";

export interface DryRun {
  copy: PrivateCopy;
  /** All that has changed in the copy, as a patch. */
  patch(secrets: readonly string[]): Promise<string>;
  /** The last words, for a person. */
  summary(patch: string): string;
}

/** The copy is removed as the process exits. */
export async function beginDryRun({ folders, env, scopes, guards }: Setup): Promise<DryRun> {
  const environment = environmentOf(folders, shellGrammar(env));
  const opened = await openCopy({ environment, env });
  process.on("exit", () => void opened.remove());
  const rule = {
    id: "dry-run",
    decision: "deny" as const,
    tools: ["*"],
    except: TOOL_NAMES.filter((name) => !LASTING.includes(name)),
    reason: "A dry run could not take back what this tool does. Run the script without --dry-run.",
  };
  return {
    copy: { ...opened, scopes: (real) => opened.scopes([...real, { origin: "--dry-run", policy: { rules: [rule] } }]) },
    async patch(secrets) {
      const mayRead = new GuardChain(scopes, environment).readFilter(
        "read_file",
        { mode: guards.mode, state: {} },
        { allowOutside: true },
      );
      const { shown = [], hidden = [] } = Object.groupBy(await opened.journal.changes(), ({ path, problem }) =>
        !problem && mayRead(path) ? "shown" : "hidden",
      );
      const named = hidden.map(
        ({ path, problem = "may not be read" }) => `${JSON.stringify(path)} changed too, but it ${problem}.\n`,
      );
      return conceal(named.join("") + opened.patchOf(shown), secrets);
    },
    summary(patch) {
      const shown = patch ? "the changes above were not kept." : "there is no change to show.";
      return `This was a dry run: ${shown}${opened.journal.hasRunCommand ? ` ${NOT_COMPARED}` : ""}`;
    },
  };
}
