// The paths and URLs among an outside tool's arguments, told by their names, formats and values.
// A file that is missed escapes the path rules, so a doubtful value counts as a path.
import { isAbsolute, join } from "node:path";
import type { Effect } from "../effect.ts";
import { isFields } from "../fields.ts";
import { descriptionOf, type Keywords, listOf, objectOf, referredTo } from "./json-schema.ts";
import { wordsOf } from "./words.ts";

interface Subject {
  name: string;
  access?: "read" | "write";
  /** The folder that its relative paths start from. */
  cwd?: string;
  /** The JSON Schema of its arguments, if that is known. */
  input?: unknown;
}

const LONGEST_PATH = 4096;

// These are matched against a name's last word.
const PATH_NAME =
  /^((file|dir)?paths?|(file|dir|path)names?|files?|dirs?|(sub|out|work)dir|(out|in)file|director(y|ies)|folders?|cwd)$/;
const END_NAME = /^(sources?|src|destinations?|dest|dst)$/;
const VAGUE_NAME = /^(targets?|from|to|inputs?|outputs?|out|locations?|roots?|uris?|attachments?)$/;
const URL_NAME = /^(urls?|uris?|href|links?|endpoint|hosts?|hostname|domains?)$/;
const PROSE_NAME =
  /^(contents?|text|body|message|description|title|comment|prompt|query|patterns?|regex|string|code|thought|observations?|route|pointer|selector|xpath|jsonpath)$/;

const PATH_FORMAT = /^((file|directory|dir)[-_]?)?path$|^(file|directory)$/;
/** As the word before `path`. */
const OTHER_KIND = /^(json|x|jmes|url|uri|api|http|request|route|endpoint|field|property|element|svg|web)$/;
const ROUTE_DESCRIPTION = /\b(url|api|http|request|endpoint|route|json)[ -]?(path|pointer)\b|\b(route|endpoint)\b/i;
const FILE_DESCRIPTION = /\b(file|director|folder)/i;
const FORGE_DESCRIPTION = /\b(github|gitlab|bitbucket|remote) repo/i;

export function argumentEffects(tool: Subject, args: unknown): Effect[] {
  const effects = argumentValues(args, tool.input).flatMap((value) => effectsOf(value, tool));
  return [...new Map(effects.map((effect) => [JSON.stringify(effect), effect])).values()];
}

function effectsOf(value: ArgumentValue, tool: Subject): Effect[] {
  const text = value.text.trim();
  if (!text || PROSE_NAME.test(lastWord(value))) return [];
  if (value.isKey) {
    return PATH_NAME.test(lastWord(value)) && /[./]/.test(text) ? pathEffects(text, value, tool) : [];
  }
  const url = /^(file:|[a-z][a-z\d+.-]+:\/\/|https?:)/i.test(text) ? parseUrl(text) : null;
  if (url?.protocol === "file:") return pathEffects(decoded(url.pathname), value, tool);
  // To a file server, `x://a/../../b` is a path.
  const paths = (!url || climbs(text)) && isPath(value) ? pathEffects(value.text, value, tool) : [];
  const address = url ? webAddress(url, value) : bareAddress(text, value);
  return address ? [...paths, { kind: "fetch", url: address }] : paths;
}

function isPath(value: ArgumentValue): boolean {
  const { text, name, formats, description } = value;
  if (text.length > LONGEST_PATH) return false;
  if (formats.some((format) => typeof format === "string" && PATH_FORMAT.test(format))) return true;
  if (isElsewhere(value)) return false;
  const last = lastWord(value);
  if (PATH_NAME.test(last) || PATH_NAME.test(name.slice(-2).join(""))) return true;
  if (/[\r\n]/.test(text)) return false;
  const isDescribed = /^(the |an? )?(\w+ ){0,2}path\b/i.test(description);
  if (END_NAME.test(last) || isDescribed) return true;
  const looksLikePath = /^[^\s@:]*(\/[^\s:]*|\.[a-z]\w{0,7})$/i.test(text) && /[a-z]/i.test(text);
  const isOtherName = /\b(name|id)\b/i.test(description) && !FILE_DESCRIPTION.test(description);
  if (VAGUE_NAME.test(last) && looksLikePath && !isOtherName) return true;
  return !URL_NAME.test(last) && /^(~\/|\.\.?\/|\/[\w.-]+\/[\w.-])\S*$/.test(text);
}

/** Whether it is plainly not on this machine: a route, a place in a document, or a file on a forge or in a bucket. */
function isElsewhere({ text, name, description, neighbours }: ArgumentValue): boolean {
  const has = (...fields: string[]): boolean => fields.some((field) => neighbours.includes(field));
  if (name.some((word) => /^(local|out|output|save|download|upload)$/.test(word))) return false;
  if (/\b(local|on disk)\b/i.test(description)) return false;
  if (OTHER_KIND.test(name.at(-2) ?? "") && name.at(-1) === "path") return true;
  if (has("owner", "org") && has("repo", "repository", "repo_name")) return true;
  if (has("project_id", "repository_id") && has("ref", "branch")) return true;
  if (FORGE_DESCRIPTION.test(description)) return true;
  if (name.includes("file") || FILE_DESCRIPTION.test(description)) return false;
  if (ROUTE_DESCRIPTION.test(description)) return true;
  if (climbs(text)) return false;
  return /^\/(api|v\d+)(\/|$)/.test(text) || (text.startsWith("/") && has("method", "http_method", "base_url"));
}

function pathEffects(given: string, value: ArgumentValue, { name, access, cwd }: Subject): Effect[] {
  const path = cwd && !isAbsolute(given) && !given.startsWith("~") ? join(cwd, given) : given;
  // What may write a file may also show it.
  const read: Effect = { kind: "read", path };
  if (access === "read") return [read];
  const verbs = wordsOf(name);
  const isOrigin = value.name.some((word) => /^(sources?|src|from|old)$/.test(word));
  const removes = verbs.some((verb) => /^(delete|remove|rm|rmdir|unlink|trash)$/.test(verb));
  const moves = isOrigin && verbs.some((verb) => /^(move|mv|rename)$/.test(verb));
  if (moves || (removes && value.name.at(-1) !== "cwd")) return [read, { kind: "delete", path }];
  return [read, { kind: "write", path }];
}

/** Under other schemes, the "host" is often a server's own word, as in `memo://insights`. */
function webAddress(url: URL, value: ArgumentValue): string | undefined {
  const isWeb = /^(https?|wss?|s?ftp|ssh|git):$/.test(url.protocol);
  const isSentence = /\s/.test(value.text.trim()) && !URL_NAME.test(lastWord(value));
  return url.hostname && isWeb && !isSentence ? url.href : undefined;
}

/** `example.com/page`, in a field that is for addresses. */
function bareAddress(text: string, value: ArgumentValue): string | undefined {
  const isForAddresses =
    URL_NAME.test(lastWord(value)) || value.formats.some((format) => /^(ur[il]|hostname|ipv4)$/.test(String(format)));
  const startsWithHost = /^(\/\/)?(localhost|\[[\da-f:.]+\]|[\p{L}\d-]+(\.[\p{L}\d-]+)+\.?)(:\d+)?([/?#]|$)/iu.test(
    text,
  );
  return isForAddresses && startsWithHost ? parseUrl(`https://${text.replace(/^\/\//, "")}`)?.href : undefined;
}

function lastWord({ name }: ArgumentValue): string {
  return name.findLast((word) => !/^\d+$/.test(word))?.replace(/\d+$/, "") ?? "";
}

function climbs(text: string): boolean {
  return text.split("/").includes("..");
}

function decoded(path: string): string {
  return path.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Uint8Array.from(escapes.split("%").slice(1), (hex) => Number.parseInt(hex, 16));
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  });
}

/** `URL.parse` came late in Node 20. */
function parseUrl(text: string): URL | null {
  return URL.canParse(text) ? new URL(text) : null;
}

/** A string in a call's arguments, with what is known of it. */
interface ArgumentValue {
  text: string;
  /** The words of its field's name. An item of an array has the array's. */
  name: string[];
  formats: unknown[];
  description: string;
  /** The fields beside it and around it, as words joined by `_`. With a schema, only those that it declares. */
  neighbours: readonly string[];
  /** It is a key of an object that has no declared fields, as in `files: { "a.txt": "…" }`. */
  isKey?: boolean;
}

const MOST_SCHEMAS = 200;

/** `root` is undefined when the tool's schema is not known. */
function argumentValues(args: unknown, root: unknown): ArgumentValue[] {
  const found: ArgumentValue[] = [];

  function visit(value: unknown, given: unknown[], around: Omit<ArgumentValue, "text" | "formats">): void {
    if (typeof value !== "string" && (typeof value !== "object" || value === null)) return;
    const schemas = applicable(given, root);
    const known = { ...around, description: schemas.map(descriptionOf).find(Boolean) ?? around.description };
    if (typeof value === "string") {
      found.push({ ...known, text: value, formats: schemas.map(({ format }) => format) });
    } else if (Array.isArray(value)) {
      const items = schemas.flatMap(({ items, prefixItems }) => [items, prefixItems].flat());
      for (const item of value) visit(item, items, known);
    } else {
      const declared = schemas.flatMap(({ properties }) => Object.keys(objectOf(properties)));
      // A caller must not be able to pass a file off as something else by adding fields.
      const fields = root === undefined ? Object.keys(value) : declared;
      const neighbours = [...around.neighbours, ...fields.map((field) => wordsOf(field).join("_"))];
      for (const [key, inner] of Object.entries(value)) {
        if (declared.length === 0) found.push({ ...known, text: key, formats: [], isKey: true });
        const own = schemas.map((schema) => objectOf(schema.properties)[key] ?? schema.additionalProperties);
        visit(inner, own, { name: wordsOf(key), description: "", neighbours });
      }
    }
  }

  visit(args, [root], { name: [], description: "", neighbours: [] });
  return found;
}

/** These schemas, and all that they refer to or combine. */
function applicable(schemas: readonly unknown[], root: unknown): Keywords[] {
  const all = new Set(schemas.filter(isFields));
  for (const { $ref, allOf, anyOf, oneOf } of all) {
    if (all.size > MOST_SCHEMAS) break;
    const target = typeof $ref === "string" ? referredTo($ref, root) : undefined;
    for (const part of [target, ...[allOf, anyOf, oneOf].flatMap(listOf)].filter(isFields)) all.add(part);
  }
  return [...all];
}

/** Known to touch nothing themselves. */
const HARMLESS = ["run_code", "ask_user_question", "present"];
const READING = /^(read|get|list|search|find|view|show|stat|tree|grep|glob)$/;
const CHANGING = /^(and|or|write|edit|replace|create|update|delete|remove|move|set)$/;

/** The effects of a tool that declares none. */
export function foreignEffects(name: string, args: unknown): Effect[] {
  if (HARMLESS.includes(name)) return [];
  return [{ kind: "unknown", what: name }, ...(name.startsWith("mcp__") ? mcpEffects(name, args) : [])];
}

/** No server is asked, so only a tool's name can say that it leaves its paths as they are. */
function mcpEffects(name: string, args: unknown): Effect[] {
  const own = name.split("__").slice(2).join("__");
  const words = wordsOf(own);
  const onlyReads = words.some((word) => READING.test(word)) && !words.some((word) => CHANGING.test(word));
  return argumentEffects({ name: own, access: onlyReads ? "read" : "write" }, args);
}
