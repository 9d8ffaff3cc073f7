// The `permissions` of a Claude Code settings file.

import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { isFields } from "#guards/fields.ts";
import { type Decision, type Entry, leftOut, type Outcome, wider } from "../entry.ts";
import { commandRule } from "./commands.ts";
import { type Anchor, pathRule } from "./paths.ts";
import { toolRule } from "./tools.ts";

export interface CallLocation extends Anchor {
  file: string;
  home: string;
}

const PATH_USES = new Map<string, "read" | "edit">([
  ["Read", "read"],
  ["Edit", "edit"],
  ["Write", "edit"],
  ["MultiEdit", "edit"],
]);

export function claudeEntries(text: string, location: CallLocation): Entry[] {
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

function outcomeOf(key: string, item: string, siblings: readonly unknown[], location: CallLocation): Outcome {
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

function permissionRule(decision: Decision, text: string, location: CallLocation): Outcome {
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
