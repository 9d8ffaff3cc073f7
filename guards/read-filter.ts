// Judges the many paths of a folder walk quickly. A name is "significant" if some rule's pattern could end at it, which
// few are. A path with any other last name gets the verdict of its folder, which is computed once.

import { child, locate } from "./links.ts";
import { NOT_ASCII } from "./names.ts";
import { absolutePath, pathsLike, within } from "./paths.ts";
import type { CompiledRule, WorkspaceLayout } from "./policy/compile.ts";
import { MANY_RULES, type RuleIndex } from "./policy/rule-set.ts";
import { type GuardContext, RuleEvaluation } from "./rule-evaluation.ts";

/** What is not simply the name of something in a folder. */
const NO_NAME = String.raw`[^/\\:]*[/\\:].*|\.{0,2}`;

interface Folder {
  /** Its path as given, up to where a name begins. */
  prefix: string;
  real: string;
  /** The verdict on what it holds under a name that is not significant. Shared with the folders of such names in it. */
  usual: { readable?: boolean };
}

export interface ReadFilter {
  /** Whether a path could be read without approval. As in a walk, a link at its end is not followed. */
  (path: string, folder?: boolean): boolean;
  /** A file or folder whose name is not significant gets the verdict of the folder that holds it. */
  isSignificant(name: string): boolean;
  /** Whether a folder that may not be read could hold something that may. */
  hasExceptionIn(folder: string): boolean;
}

/** `namesOf` gives regular expressions. Among very many rules, every name counts. */
export function significantNames(
  rules: readonly CompiledRule[],
  namesOf: (rule: CompiledRule) => string[],
  caseless: boolean,
): RegExp {
  const names =
    rules.filter(({ kinds }) => kinds.includes("path")).length > MANY_RULES ? [".*"] : rules.flatMap(namesOf);
  // On a caseless disk, such a name may be another spelling of a significant one.
  const respelled = caseless ? [`.*${NOT_ASCII.source}.*`] : [];
  return new RegExp(`^(?:${[NO_NAME, ...new Set(names), ...respelled].join("|")})$`, caseless ? "is" : "s");
}

export function readFilter(
  rules: RuleIndex,
  { machine, workspace: cwd }: WorkspaceLayout,
  context: GuardContext,
): ReadFilter {
  const { basename, dirname } = pathsLike(cwd);
  const evaluation = new RuleEvaluation(rules, [], context, cwd);
  const significant = significantNames(rules.all, (rule) => rule.namesRead(), machine.caseless);
  const folders = new Map<string, Folder>();
  let last: Folder | undefined;

  function folderAt(path: string): Folder {
    let folder = folders.get(path);
    if (folder) return folder;
    const name = basename(path);
    const above = folders.get(dirname(path));
    const { real } = above ? locate(machine, above.real, name) : locate(machine, cwd, within(cwd, path) ?? path);
    const inherits = above && real === child(above.real, name) && !significant.test(name);
    folder = { prefix: child(path, ""), real, usual: inherits ? above.usual : {} };
    folders.set(path, folder);
    return folder;
  }

  function judge(path: string, real: string, folder: boolean): boolean {
    const ruling = evaluation.byRules({ kind: "path", access: "read", path, real, folder });
    return ruling === undefined || ruling.decision === "allow";
  }

  function mayRead(given: string, folder = false): boolean {
    if (last?.usual.readable !== undefined) {
      const { prefix, usual } = last;
      if (given.startsWith(prefix) && !significant.test(given.slice(prefix.length))) return usual.readable === true;
    }
    const path = absolutePath(given, { cwd, home: machine.home });
    const name = basename(path);
    last = folderAt(dirname(path));
    if (significant.test(name)) return judge(path, child(last.real, name), folder);
    last.usual.readable ??= judge(path, child(last.real, name), folder);
    return last.usual.readable;
  }

  return Object.assign(mayRead, {
    isSignificant: (name: string) => significant.test(name),
    hasExceptionIn: (folder: string) => rules.all.some((rule) => rule.hasExceptionIn(folderAt(folder).real)),
  });
}
