// Puts our hooks into a host's settings, or takes them out, and leaves the rest as the user wrote it.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser/lib/esm/main.js";
import { CHECK_SECONDS } from "#agent/dispatch/proof.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { readBytes, readTextFile } from "#guards/config/text-file.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { hookWordsIn } from "./hook-line.ts";
import { type EventKind, type Host, knownEvents } from "./host.ts";

const SECONDS = 60;
const CARRIAGE_RETURN = 13;

/** With no `command`, ours are only taken out. Says whether the file changed. */
export function setHooks(path: string, host: Host, command?: string, sandbox = false): boolean {
  const before = readTextFile(path) ?? "";
  const { settings, hooks } = settingsIn(before, path);
  const wanted = wantedHooks(hooks, host, command, sandbox);
  if (Bun.deepEquals(hooks, wanted)) return false;

  const next = {
    ...(command && host.required),
    ...settings,
    hooks: Object.keys(wanted).length > 0 ? wanted : undefined,
  };
  const text = changed(settings ? before : `${before}\n{}\n`.trimStart(), [], settings ?? {}, next);
  if (!Bun.deepEquals(settingsIn(text, path).hooks, wanted))
    throw new ConfigError(`Cannot change ${path}, which gives a field twice. Take one of the two out.`);
  const lineEnd = readBytes(path)?.includes(CARRIAGE_RETURN) ? "\r\n" : "\n";
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text.replaceAll("\n", lineEnd));
  return true;
}

function settingsIn(text: string, path: string): { settings?: Fields; hooks: Fields } {
  const settings = text.trim() ? parseJsonc(text, path) : undefined;
  if (settings === undefined) return { hooks: {} };
  const hooks = isFields(settings) ? (settings.hooks ?? {}) : undefined;
  if (isFields(settings) && isFields(hooks)) return { settings, hooks };
  throw new ConfigError(`${path} should be a JSON object whose hooks are an object too. Mend it, then try again.`);
}

function wantedHooks(hooks: Fields, host: Host, command: string | undefined, sandbox: boolean): Fields {
  const wanted = { ...hooks };
  for (const [name, kind] of knownEvents(host)) {
    const present = hooks[name] ?? [];
    if (!Array.isArray(present))
      throw new ConfigError(`In ${host.folder}/${host.file}, hooks.${name} should be a list. Mend it, then try again.`);
    const own =
      command && (name in host.events || (sandbox && kind === "prompt")) ? [entryFor(host, kind, command)] : [];
    const others = withoutOurs(present, host);
    const entries = [...others, ...own];
    const isThere = entries.length === present.length && own.every((entry) => holds(present, entry));
    if (isThere && others.every((entry) => holds(present, entry))) continue;
    if (entries.length > 0) wanted[name] = entries;
    else delete wanted[name];
  }
  return wanted;
}

function holds(entries: readonly unknown[], wanted: unknown): boolean {
  return entries.some((entry) => Bun.deepEquals(entry, wanted));
}

function entryFor(host: Host, kind: EventKind, command: string): Fields {
  return host.entry(command, kind === "stop" ? CHECK_SECONDS + SECONDS : SECONDS, kind === "before");
}

/** The words from `guard hook` on, of our hook in these settings. */
export function installedWords(path: string, host: Host): string[] | undefined {
  const entries = Object.values(settingsIn(readTextFile(path) ?? "", path).hooks)
    .flat()
    .filter(isFields);
  const hooks = entries.flatMap((entry): unknown => entry.hooks ?? entry).filter(isFields);
  return hooks.map(({ command }) => hookWordsIn(String(command), host.name)).find(Boolean);
}

/** An entry is a hook or a group of hooks. A group may hold the user's beside ours. */
function withoutOurs(entries: readonly unknown[], host: Host): unknown[] {
  return entries.flatMap((entry) => {
    if (!isFields(entry)) return [entry];
    if (hookWordsIn(String(entry.command), host.name)) return [];
    if (!Array.isArray(entry.hooks) || entry.hooks.length === 0) return [entry];
    const hooks = withoutOurs(entry.hooks, host);
    return hooks.length > 0 ? [{ ...entry, hooks }] : [];
  });
}

// Edits to a host's settings, each as small as it can be, so that the user's comments stay.

type Keys = (string | number)[];

const COMMA = /^\s*,/;

/** Turns the value at `keys`, which is `from`, into `to`. */
function changed(text: string, keys: Keys, from: unknown, to: unknown): string {
  if (Bun.deepEquals(from, to)) return text;
  if (to === undefined) return without(text, keys);
  if (Array.isArray(from) && Array.isArray(to)) return changedList(text, keys, from, to);
  if (!isFields(from) || !isFields(to)) return withValue(text, keys, to);
  const names = Object.keys({ ...from, ...to }).reverse();
  return names.reduce((edited, name) => changed(edited, [...keys, name], from[name], to[name]), text);
}

function changedList(text: string, keys: Keys, from: readonly unknown[], to: readonly unknown[]): string {
  let edited = text;
  let kept = 0;
  for (const item of from) {
    if (Bun.deepEquals(item, to[kept])) kept++;
    else edited = without(edited, [...keys, kept]);
  }
  return to.slice(kept).reduce((longer: string, item) => withValue(longer, [...keys, -1], item), edited);
}

function withValue(text: string, keys: Keys, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const insertSpaces = !indent.startsWith("\t");
  const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  // A field added last would come between the one before and its comment.
  return applyEdits(text, modify(text, keys, value, { formattingOptions, getInsertionIndex: () => 0 }));
}

/** jsonc-parser removes a value's comments with it, so it is used only when a comment precedes the comma. */
function without(text: string, keys: Keys): string {
  const tree = parseTree(text);
  const value = tree && findNodeAtLocation(tree, keys);
  const node = value?.parent?.type === "property" ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const start = previous ? previous.offset + previous.length : node.offset;
  const [gap, tail] = [text.slice(start, node.offset), text.slice(node.offset + node.length)];
  if (COMMA.test(tail)) return joined(text.slice(0, node.offset), tail.replace(COMMA, ""));
  if (COMMA.test(gap)) return joined(text.slice(0, start) + gap.replace(COMMA, ""), tail);
  return siblings.length === 1 ? joined(text.slice(0, start), tail) : withValue(text, keys, undefined);
}

/** Joins the text around a removed value, leaving no empty line. */
function joined(head: string, tail: string): string {
  return (tail.startsWith("\n") ? head.replace(/\n?[ \t]*$/, "") : head) + tail;
}
