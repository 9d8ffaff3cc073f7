// A role's lists of tools, in this product's names or in those of other agents.
import { toolsIn, toolsOfKind } from "#guards/builtin-tools.ts";
import type { Role } from "./role.ts";

const SHELLS = toolsOfKind("execute");
const EDITS = ["edit_file", "apply_patch"];

const OTHER_NAMES = new Map([
  ["read", ["read_file", "view_image"]],
  ["notebookread", ["read_file"]],
  ["ls", ["list_dir"]],
  ["list", ["list_dir"]],
  ["glob", ["glob", "list_dir"]],
  ["grep", ["grep"]],
  ["write", ["write_file"]],
  ["edit", EDITS],
  ["multiedit", EDITS],
  ["notebookedit", EDITS],
  ["patch", ["apply_patch"]],
  ["bash", SHELLS],
  ["shell", SHELLS],
  ["webfetch", ["web_fetch"]],
  ["websearch", ["web_search"]],
  ["skill", ["skill"]],
]);

const ONLY_LOOK = toolsIn("looking");

/** A name alone, `Bash(git diff:*)`, or `write: false`. */
const ITEM = /([\w*.-]+)(?:\(([^()]*)\)|\s*:\s*(true|false))?/gi;

type Field = string | string[] | undefined;

export function toolLimits(allowed: Field, disallowed: Field): Pick<Role, "tools" | "without" | "commands"> {
  const items = itemsOf(allowed);
  const named = items.filter(({ on }) => on === undefined);
  // `write: false` takes a tool away and leaves the rest, where a list names all that there are.
  const isList = named.length > 0 || (Array.isArray(allowed) && items.length === 0);
  const removed = [...items.filter(({ on }) => on === false), ...itemsOf(disallowed)];
  const shells = named.filter(({ tools }) => tools.includes("run_shell"));
  const commands = shells.map(({ within = "" }) => within.replace(/[:\s]*\*$/, "").trim());
  return {
    tools: isList ? [...new Set(named.flatMap(({ tools }) => tools))] : undefined,
    without: removed.length > 0 ? removed.flatMap(({ tools }) => tools) : undefined,
    commands: commands.length > 0 && commands.every(Boolean) ? commands : undefined,
  };
}

export function onlyLooks(tools: Role["tools"]): boolean {
  return tools?.every((tool) => ONLY_LOOK.includes(tool)) ?? false;
}

function itemsOf(field: Field = ""): { tools: string[]; within?: string; on?: boolean }[] {
  return [...[field].flat().join(",").matchAll(ITEM)].map(([, name = "", within, on]) => ({
    tools: OTHER_NAMES.get(name.toLowerCase()) ?? [ownName(name)],
    within,
    on: on === undefined ? undefined : on.toLowerCase() === "true",
  }));
}

/** `mcp__server` stands for all of that server's tools. */
function ownName(name: string): string {
  const spelled = name.replace(/[.-]/g, "_");
  return /^mcp__(?!.*(__|\*))/.test(spelled) ? `${spelled}__*` : spelled;
}
