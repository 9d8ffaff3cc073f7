// Reads a role's Markdown file. Its tools may be listed by this product's names or by those of other agents.
import { basename } from "node:path";
import { toolsIn, toolsOfKind } from "#guards/builtin-tools.ts";
import { readFrontMatter } from "../front-matter.ts";
import { BUILTIN_ROLES, type Role } from "./role.ts";

const LONGEST_NAME = 64;
/** Other agents' words for a size of model. No provider takes them as a name. */
const NO_MODEL = /^(|inherit|default|(sonnet|opus|haiku|fable|opusplan)(\[1m\])?)$/i;
/** A model that is named there belongs to that agent's provider, which need not be the session's. */
const OTHERS_FOLDER = /[/\\]\.(claude|gemini)[/\\]agents[/\\]/;

/** Throws, with the cure, when a limit in it cannot be read: passing over one would loosen the role. */
export function readRole(file: string, content: string): Role {
  const { fields, body } = readFrontMatter(content);
  const text = (...keys: string[]): string => [keys.map((key) => fields[key]).find(Boolean) ?? ""].flat().join(", ");
  const name = (text("name") || basename(file).replace(/\.md$/i, "")).replace(/\s+/g, " ").trim();
  if (!name || name.length > LONGEST_NAME) throw new Error(`Give it a name of 1 to ${LONGEST_NAME} characters.`);
  const limits = toolLimits(fields.tools, fields.disallowedtools);
  const readonly = yesOrNo(text("readonly", "read_only", "read-only")) ?? onlyReads(limits.tools);
  const replaced = BUILTIN_ROLES.find((role) => role.name === name.toLowerCase());
  return {
    name,
    description: text("description").replace(/\s+/g, " ").trim(),
    prompt: body || (replaced?.prompt ?? ""),
    readonly: readonly || (replaced?.readonly ?? false),
    model: NO_MODEL.test(text("model")) || OTHERS_FOLDER.test(file) ? undefined : text("model"),
    ...limits,
    maxSteps: steps(text("max_steps", "max-steps", "maxsteps", "maxturns", "max_turns")),
    file,
  };
}

function yesOrNo(text: string): boolean | undefined {
  if (!text) return undefined;
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw new Error(`readonly cannot be "${text}". Give true or false.`);
}

function steps(text: string): number | undefined {
  if (!text) return undefined;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`max_steps cannot be "${text}". Give a whole number above 0.`);
}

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
  ["read_many_files", ["read_file"]],
  ["list_directory", ["list_dir"]],
  ["grep_search", ["grep"]],
  ["search_file_content", ["grep"]],
  ["replace", EDITS],
  ["run_shell_command", SHELLS],
  ["google_web_search", ["web_search"]],
  ["activate_skill", ["skill"]],
  // These only manage a subagent's own todos and shells, so they do not make a role one that writes.
  ["todowrite", []],
  ["bashoutput", []],
  ["killshell", []],
]);

const READING_TOOLS = toolsIn("looking");

/** A name alone, `Bash(git diff:*)`, or `write: false`. */
const ITEM = /([\w*.-]+)(?:\(([^()]*)\)|\s*:\s*(true|false))?/gi;

type Field = string | string[] | undefined;

function toolLimits(allowed: Field, disallowed: Field): Pick<Role, "tools" | "without" | "commands"> {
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

function onlyReads(tools: Role["tools"]): boolean {
  return tools?.every((tool) => READING_TOOLS.includes(tool)) ?? false;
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
