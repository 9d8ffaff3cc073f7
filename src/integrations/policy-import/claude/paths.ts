// Read(…), Edit(…) and Write(…) rules.
import type { Rule } from "#guards/policy/policy.ts";
import { type Decision, leftOut, type Note, type Outcome, wider } from "../entry.ts";

/** Where a settings file's paths start. */
export interface Anchor {
  /** Its project, relative to the workspace. Empty for the workspace itself. */
  project: string;
  /** The user's own settings belong to no project. */
  isUsers: boolean;
}

/** `name`, `./name` or `name/**`. Refusing it at any depth is safe however Claude Code reads it. */
const ONE_NAME = /^(?:\.\/)?(?!~|\.\.?(?:\/|$))([^/]+)(\/\*\*|\/)?$/;

export function pathRule(decision: Decision, use: "read" | "edit", specifier: string, anchor: Anchor): Outcome {
  if (specifier.startsWith("!")) return leftOut("a ! pattern is not carried: add it to another rule's except");
  return decision === "allow" ? permission(use, specifier, anchor) : refusal(decision, use, specifier, anchor);
}

function permission(use: "read" | "edit", specifier: string, anchor: Anchor): Outcome {
  if (specifier.split("/").includes("..")) return leftOut("in Claude Code a path matches only under its anchor");
  if (/\\\w|^[a-z]:/i.test(specifier)) return leftOut("Claude Code takes no Windows spelling of a path");
  if (anchor.isUsers && isFromProject(specifier)) {
    return leftOut("in the user's settings, where /path starts depends on Claude Code's version");
  }
  const path = anchored(specifier.replace(/(?<!\\)\{/g, "\\{"), anchor);
  const access: Rule["access"] = use === "read" ? ["read"] : ["create", "modify"];
  return { rule: { decision: "allow", paths: [path], access, via: "tool" }, notes: [] };
}

function refusal(decision: Decision, use: "read" | "edit", written: string, anchor: Anchor): Outcome {
  const specifier = written.replace(/\\(?=[\w.])/g, "/");
  const notes: Note[] = [];
  const [, name, ending = ""] = ONE_NAME.exec(specifier) ?? [];
  const paths = [anchored(name ? `**/${name}${ending}` : specifier, anchor)];
  if (name || specifier.startsWith("**/"))
    notes.push(wider("a deny or ask on a name holds at any depth, and outside the workspace too"));
  if (/\{.*,.*\}/.test(specifier)) notes.push(wider("{a,b} stands for either name"));
  if (anchor.isUsers && isFromProject(specifier)) {
    paths.push(`~/.claude${specifier}`);
    notes.push(wider("in the user's settings, /path is taken both from the workspace and from ~/.claude"));
  }
  return { rule: { decision, paths, access: [use === "read" ? "read" : "write"] }, notes };
}

function isFromProject(specifier: string): boolean {
  return /^\/(?!\/)/.test(specifier);
}

function anchored(specifier: string, { project }: Anchor): string {
  if (/^(\/\/|~\/|[a-z]:\/)/i.test(specifier)) return specifier;
  const base = project ? `./${project.replace(/[\\*?[{]/g, "\\$&")}` : ".";
  // Here /name could also be the absolute path, and ./name cannot.
  if (/^\.?\//.test(specifier)) return `${base}/${specifier.replace(/^\.?\//, "") || "**"}`;
  const isName = !specifier.replace(/\/$/, "").includes("/");
  // A first $ or ~ would name a folder of ours.
  if (project || /^[$~]/.test(specifier)) return `${base}/${isName ? "**/" : ""}${specifier}`;
  return specifier;
}
