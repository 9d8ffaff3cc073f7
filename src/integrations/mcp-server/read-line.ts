// Reads a client's line so that no server can take it for anything but what was judged.
import { type Node, parseTree } from "jsonc-parser";
import { isObject, objectOf } from "#guards/calls/json-schema.ts";
import type { Message } from "./messages.ts";

export interface Item {
  message: Message;
  /** As the client spelled it, which keeps numbers that are too long for a double. */
  text: string;
  /** Why it cannot be passed on. */
  fault?: string;
}

const ENVELOPE_KEYS = ["method", "params"];
const PARAMS_KEYS = ["name", "arguments", "uri"];

/** Throws when the line is not JSON. */
export function readLine(given: string): { items: Item[]; isBatch: boolean } {
  JSON.parse(given);
  const line = withoutLineBreaks(given);
  const root = parseTree(line);
  const isBatch = root?.type === "array";
  const nodes = (isBatch ? root.children : root && [root]) ?? [];
  const items = nodes.map((node) => {
    const text = line.slice(node.offset, node.offset + node.length);
    const message: unknown = JSON.parse(text);
    return { text, message: objectOf(message), fault: faultOf(message, node) };
  });
  return { items, isBatch };
}

/** Some servers end a line at these too. In valid JSON, a CR is only ever white space, and the rest only text. */
function withoutLineBreaks(json: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replaceAll("\r", " ").replace(/[\u0085\u2028\u2029]/g, escaped);
}

function faultOf(message: unknown, node: Node): string | undefined {
  if (!isObject(message)) return "A message must be a JSON object.";
  const repeated = repeatedKey(node);
  if (repeated !== undefined) return `The key ${JSON.stringify(repeated)} is given twice. Give it once.`;
  if (message.method !== undefined && typeof message.method !== "string") return "The method must be a string.";
  const lookalike = misspelled(message, ENVELOPE_KEYS) ?? misspelled(objectOf(message.params), PARAMS_KEYS);
  return lookalike && `The key ${JSON.stringify(lookalike)} must be in plain lower case.`;
}

/** Parsers differ on which of two equal keys counts. */
function repeatedKey({ type, children = [] }: Node): string | undefined {
  const seen = new Set<string>();
  for (const child of children) {
    if (type === "object") {
      const key = String(child.children?.[0]?.value);
      if (seen.has(key)) return key;
      seen.add(key);
    }
    const inner = repeatedKey(child);
    if (inner !== undefined) return inner;
  }
  return undefined;
}

/** Go's parser matches keys in any case. */
function misspelled(fields: Message, keys: readonly string[]): string | undefined {
  return Object.keys(fields).find((key) => !keys.includes(key) && keys.includes(key.toUpperCase().toLowerCase()));
}
