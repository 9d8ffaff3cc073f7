// Turns the `permissions` of a Claude Code settings file into policy rules.

import { toolsOfKind } from "#guards/builtin-tools.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { isFields } from "#guards/fields.ts";
import { baseName, patternWords } from "#guards/policy/command-pattern.ts";
import type { Rule } from "#guards/policy/policy.ts";
import {
  ANY_ORDER,
  changed,
  commandPattern,
  type Decision,
  type Entry,
  leftOut,
  type Note,
  narrower,
  type Outcome,
  wider,
} from "./entry.ts";

interface SettingsFile extends Anchor {
  file: string;
  home: string;
}

const PATH_USES = new Map<string, "read" | "edit">([
  ["Read", "read"],
  ["Edit", "edit"],
  ["Write", "edit"],
  ["MultiEdit", "edit"],
]);

export function claudeEntries(text: string, location: SettingsFile): Entry[] {
  const settings = parseJsonc(text, location.file) ?? {};
  const permissions = isFields(settings) ? (settings.permissions ?? {}) : undefined;
  if (!isFields(permissions)) {
    throw new ConfigError(
      `${location.file} is not Claude Code's settings: it needs an object with "permissions" in it.`,
    );
  }
  return Object.entries(permissions).flatMap(([key, value]) => {
    const items = [value ?? []].flat();
    return items.map((item) => ({
      file: location.file,
      original: `${key} ${typeof item === "string" ? item : JSON.stringify(item)}`,
      ...(typeof item === "string" ? outcomeOf(key, item.trim(), items, location) : leftOut("it is not text")),
    }));
  });
}

function outcomeOf(key: string, item: string, siblings: readonly unknown[], location: SettingsFile): Outcome {
  if (key === "allow" || key === "ask" || key === "deny") {
    const outcome = permissionRule(key, item, location);
    const isTakenBack = key === "allow" && outcome.rule?.paths && siblings.some((other) => /^\w+\(!/.test(`${other}`));
    return isTakenBack ? leftOut("a ! pattern in the same list may take some of it back") : outcome;
  }
  if (key === "additionalDirectories" && item) {
    const isRelative = !/^([/~]|[a-z]:)/i.test(item);
    return {
      root: isRelative && location.project ? `${location.project}/${item}` : item.replace(/^\/\//, "/"),
      notes: [],
    };
  }
  if (key === "disableBypassPermissionsMode" && item === "disable") return { lock: "approval", notes: [] };
  if (key === "defaultMode") return leftOut("the approval mode is chosen at the start, not in a policy");
  return leftOut("a policy has no such setting");
}

function permissionRule(decision: Decision, text: string, location: SettingsFile): Outcome {
  const [, tool, written = ""] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(text) ?? [];
  if (!tool) return leftOut("it is neither Tool nor Tool(specifier)");
  const specifier = written.replace(/\\([()])/g, "$1").trim();
  if (text === tool || (specifier === "*" && !PATH_USES.has(tool))) return toolRule(decision, tool);
  if (specifier === "") return decision === "allow" ? leftOut("its brackets are empty") : toolRule(decision, tool);
  if (tool === "Bash") return commandRule(decision, specifier, location.home);
  const use = PATH_USES.get(tool);
  if (use) return pathRule(decision, use, specifier, location);
  if (tool === "WebFetch" && specifier.startsWith("domain:")) return domainRule(decision, specifier.slice(7).trim());
  if (decision === "allow") return leftOut(`a policy cannot select calls of ${tool} by this argument`);
  const { rule } = toolRule(decision, tool);
  return { rule, notes: [wider(`a policy cannot select by this argument, so it holds for every call of ${tool}`)] };
}

function domainRule(decision: Decision, domain: string): Outcome {
  if (!/^([\p{L}\p{N}_.*-]+|\[[\da-f:.]+\])$/iu.test(domain)) {
    return leftOut("a domain is a host alone, with no scheme, port or path");
  }
  const spansLabels = domain !== "*" && domain.replace(/^\*\./, "").includes("*");
  const why = "a * in a host also stands for dots";
  if (spansLabels && decision === "allow") return leftOut(why);
  return { rule: { decision, hosts: [domain], via: "tool" }, notes: spansLabels ? [wider(why)] : [] };
}

const SUBAGENTS = ["Agent", "Task", "task"];
const EDITS = ["Edit", "MultiEdit", "NotebookEdit", "Write", "edit_file", "write_file"];

/** The tools that a name stands for: Claude Code's, then ours. */
const SAME = new Map([
  ["Bash", ["Bash", "run_shell", "run_command"]],
  ["Read", ["Read", "read_file", "view_image"]],
  ["Edit", EDITS],
  ["MultiEdit", ["MultiEdit", "edit_file"]],
  ["Write", ["Write", "write_file"]],
  ["Glob", ["Glob", "glob"]],
  ["Grep", ["Grep", "grep"]],
  ["LS", ["LS", "list_dir"]],
  ["WebFetch", ["WebFetch", "web_fetch"]],
  ["WebSearch", ["WebSearch", "web_search"]],
  ["Agent", SUBAGENTS],
  ["Task", SUBAGENTS],
  ["Skill", ["Skill", "skill"]],
  ["TodoWrite", ["TodoWrite", "todo_write"]],
  ["AskUserQuestion", ["AskUserQuestion", "ask_user"]],
]);

/** Tools that can do the same and more. A refusal must cover them, and a permission must not. */
const ALSO_REFUSED = new Map([
  ["Bash", ["terminal_session"]],
  ["Read", ["Grep", "grep"]],
  ["Edit", toolsOfKind("edit", "move", "delete").filter((name) => !EDITS.includes(name))],
  ["MultiEdit", ["apply_patch"]],
  ["Write", ["apply_patch"]],
]);

export const CLAUDE_TOOLS = [...new Set([...SAME.values()].flat())].filter((name) => /^[A-Z]/.test(name));

/** A rule that names a whole tool. */
function toolRule(decision: Decision, name: string): Outcome {
  if (name.startsWith("mcp__")) return mcpRule(decision, name);
  if (decision === "allow" && name.includes("*")) return leftOut("an allow must name its tool, or its MCP server");
  const same = SAME.get(name) ?? [name];
  const more = decision === "allow" ? [] : (ALSO_REFUSED.get(name) ?? []);
  const notes = more.length > 0 ? [wider(`it also holds for ${more.join(", ")}`)] : [];
  return { rule: { decision, tools: [...same, ...more] }, notes };
}

function mcpRule(decision: Decision, name: string): Outcome {
  const [, server = "", ...tool] = name.split("__");
  if (decision === "allow" && (server === "" || server.includes("*"))) {
    return leftOut("an allow must name its tool, or its MCP server");
  }
  const theirs = tool.length === 0 && !server.endsWith("*") ? `${name}__*` : name;
  const ours = theirs.replace(/[^A-Za-z\d*]/gu, "_");
  return { rule: { decision, tools: [...new Set([theirs, ours])] }, notes: [] };
}

// Bash(…) rules. Claude Code's pattern is one text whose * spans words. Ours is a list of words.

/** Claude Code's prefix rules never approve what these can run or delete. */
const ONLY_EXACT = ["find", "watch", "setsid", "ionice", "flock"];
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;
const ASSIGNMENT = /^\w+=/;

function commandRule(decision: Decision, specifier: string, home: string): Outcome {
  const text = specifier.replace(/:\*$/, " *");
  const unquoted = text.replace(/"[^"]*"|'[^']*'/g, "");
  if (/[|;&<>()`\n]/.test(unquoted)) {
    return leftOut("a pattern is one command's words, with no operator or redirection: write a rule for each command");
  }
  if (/["']/.test(unquoted)) return leftOut("a quote is not closed");
  const words = patternWords(text);
  return decision === "allow" ? commandAllow(words, text) : commandDenyOrAsk(decision, words, home);
}

function commandAllow(words: string[], text: string): Outcome {
  const [program = ""] = words;
  if (ASSIGNMENT.test(program)) return leftOut("a pattern cannot ask for a variable to be set");
  if (/[$`\\]/.test(text) || words.some((word) => HOME.test(word))) {
    return leftOut("a command is judged once ~, variables and escapes are expanded, so this text would not match");
  }
  if (ONLY_EXACT.includes(program) && text.includes("*")) {
    return leftOut("it would also allow forms that Claude Code always asks about, such as find -delete");
  }
  const isOpen = text.endsWith("*");
  const isPrefix = words.length > 1 && words.at(-1) === "*" && words.at(-2) !== "*";
  const pattern = commandPattern(isPrefix ? words.slice(0, -1) : words);
  const notes = /\*(?!$)/.test(text) ? [narrower("a * stands for text within one word, not for several words")] : [];
  if (isOpen) return { rule: { decision: "allow", commands: [pattern] }, notes };
  if (words.at(-1) === "*") return leftOut("a last * would stand for any words, even in quotes");
  // An allow names how a command starts, so the exception takes back any with one more word.
  // Read-only commands need no allow.
  return { rule: { decision: "allow", commands: [pattern], except: [`${pattern} * *`], changes: true }, notes };
}

function commandDenyOrAsk(decision: Decision, written: string[], home: string): Outcome {
  const start = written.findIndex((word) => !ASSIGNMENT.test(word));
  if (start < 0) return leftOut("it names no program");
  const words = written
    .slice(start)
    .filter((word, i) => i === 0 || word !== "*")
    .map((word) => word.replace(/\\(.)/g, "$1").replace(HOME, () => home));
  const [program = ""] = words;
  if (program.includes("/") && /^\**$/.test(baseName(program))) {
    return leftOut("a deny or ask knows a program by its name alone, so this would hold for every program");
  }
  if (words.some((word) => /\$[\w{(]/.test(word))) return leftOut("a pattern cannot name a variable");
  const isProgramAlone = start === 0 && words.length === 1 && !/[/*]/.test(program) && written.at(-1) === "*";
  const notes = isProgramAlone ? [] : [ANY_ORDER];
  if (written.some((word) => HOME.test(word))) notes.push(changed("~ is written out as this user's home folder"));
  const spellings = [words, words.flatMap(pieces)];
  // A first * may stand for the program and some of its arguments.
  if (/^\*./.test(program)) spellings.push(["*", ...words.flatMap(pieces)]);
  return { rule: { decision, commands: [...new Set(spellings.map(commandPattern))] }, notes };
}

/** The words that `a*b` becomes when its * spans a space. */
function pieces(word: string): string[] {
  return word.replace(/(?<=[^*])\*+(?=[^*])/g, "*\0*").split("\0");
}

/** Where a settings file's paths start. */
interface Anchor {
  /** Its project, relative to the workspace. Empty for the workspace itself. */
  project: string;
  /** The user's own settings belong to no project. */
  isUsers: boolean;
}

/** `name`, `./name` or `name/**`. Refusing it at any depth is safe however Claude Code reads it. */
const ONE_NAME = /^(?:\.\/)?(?!~|\.\.?(?:\/|$))([^/]+)(\/\*\*|\/)?$/;

/** Read(…), Edit(…) and Write(…) rules. */
function pathRule(decision: Decision, use: "read" | "edit", specifier: string, anchor: Anchor): Outcome {
  if (specifier.startsWith("!")) return leftOut("a ! pattern is not carried: add it to another rule's except");
  return decision === "allow" ? pathAllow(use, specifier, anchor) : pathDenyOrAsk(decision, use, specifier, anchor);
}

function pathAllow(use: "read" | "edit", specifier: string, anchor: Anchor): Outcome {
  if (specifier.split("/").includes("..")) return leftOut("in Claude Code a path matches only under its anchor");
  if (/\\\w|^[a-z]:/i.test(specifier)) return leftOut("Claude Code takes no Windows spelling of a path");
  if (anchor.isUsers && isFromProject(specifier)) {
    return leftOut("in the user's settings, where /path starts depends on Claude Code's version");
  }
  const path = anchored(specifier.replace(/(?<!\\)[{,]/g, "\\$&"), anchor);
  const access: Rule["access"] = use === "read" ? ["read"] : ["create", "modify"];
  return { rule: { decision: "allow", paths: [path], access, via: "tool" }, notes: [] };
}

function pathDenyOrAsk(decision: Decision, use: "read" | "edit", written: string, anchor: Anchor): Outcome {
  // Outside braces a comma is a character, which our policies take for a mistyped list unless it is escaped.
  const specifier = written
    .replace(/\\(?=[\w.])/g, "/")
    .replace(/\\.|\{[^}]*\}|,/gs, (part) => (part === "," ? "\\," : part));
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
  const base = project ? `./${project.replace(/[\\*?[{,]/g, "\\$&")}` : ".";
  // Here /name could also be the absolute path, and ./name cannot.
  if (/^\.?\//.test(specifier)) return `${base}/${specifier.replace(/^\.?\//, "") || "**"}`;
  const isName = !specifier.replace(/\/$/, "").includes("/");
  // A first $ or ~ would name a folder of ours.
  if (project || /^[$~]/.test(specifier)) return `${base}/${isName ? "**/" : ""}${specifier}`;
  return specifier;
}
