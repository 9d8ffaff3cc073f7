// Stands between an MCP client and a server, and keeps refused requests from the server.

import { type Node, parseTree } from "jsonc-parser";
import { objectOf } from "#guards/calls/json-schema.ts";
import { isFields } from "#guards/fields.ts";
import { Elicitation } from "./elicitation.ts";
import { CODES, errorOf, type Message, parseErrorLine, REFUSED, resultOf, type Send, toolFailure } from "./messages.ts";
import type { Judged, ServerGuard } from "./server-guard.ts";

/** A message goes on to the server, or is kept from it, with our own reply if one is due now. */
type Routing = "pass" | { reply?: Message };

const HANDSHAKES = ["initialize", "server/discover"];
/** The guarded methods, and the parameter that names what each acts on. */
const SUBJECTS = new Map<unknown, string>([
  ["tools/call", "name"],
  ["resources/read", "uri"],
]);

export class Relay {
  readonly #elicitation: Elicitation;
  /** The methods of the open requests whose results the guard learns from, by id. */
  readonly #watched = new Map<unknown, string>();
  /** The requests that wait for the user, by id. */
  readonly #asking = new Map<unknown, AbortController>();
  /** Lines that wait for the server to say its name, which rules may use. */
  readonly #held: string[] = [];
  #whenDrained: (() => void) | undefined;

  constructor(
    private readonly guard: ServerGuard,
    private readonly toClient: Send,
    private readonly toServer: Send,
  ) {
    this.#elicitation = new Elicitation(toClient);
  }

  fromClient(line: string): void {
    if (!line.trim()) return;
    const read = this.#read(line);
    if (!read) return;
    const { items, isBatch } = read;
    if (this.#mustWait(items)) return void this.#held.push(line);
    const passing: string[] = [];
    const replies: string[] = [];
    for (const item of items) {
      const routing = this.#route(item);
      if (routing === "pass") passing.push(item.text);
      else if (routing.reply) replies.push(JSON.stringify(routing.reply));
    }
    const framed = (texts: string[]): string => (isBatch ? `[${texts.join(",")}]` : texts.join(""));
    if (passing.length > 0 || items.length === 0) this.toServer(framed(passing));
    if (replies.length > 0) this.toClient(framed(replies));
  }

  fromServer(line: string): void {
    const replies = this.#watched.size > 0 ? messagesIn(line) : [];
    for (const { id, method, result } of replies) {
      if (method === undefined && this.#watched.delete(id)) this.guard.learn(objectOf(result));
    }
    this.toClient(line);
    if (replies.length === 0) return;
    for (const held of this.#held.splice(0)) this.fromClient(held);
    if (this.#held.length === 0) this.#whenDrained?.();
  }

  /** Resolves once no line of the client's is held back. */
  drained(): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#whenDrained = resolve;
    if (this.#held.length === 0) resolve();
    return promise;
  }

  #read(line: string): ReturnType<typeof readLine> | undefined {
    try {
      return readLine(line);
    } catch (error) {
      this.toClient(parseErrorLine(error));
      return undefined;
    }
  }

  #mustWait(items: readonly Item[]): boolean {
    if (items.every(({ message }) => message.method === undefined)) return false;
    if (this.#held.length > 0) return true;
    const isInitializing = [...this.#watched.values()].includes("initialize");
    return isInitializing && items.some(({ message }) => SUBJECTS.has(message.method));
  }

  #route(item: Item): Routing {
    const { id, method, params } = item.message;
    if (item.fault) return { reply: errorOf(id, CODES.request, item.fault) };
    if (this.#elicitation.take(item.message)) return {};
    if (method === "initialize") this.#elicitation.readCapabilities(params);
    if (method === "notifications/cancelled") this.#asking.get(objectOf(params).requestId)?.abort();
    if (typeof method === "string" && id !== undefined && [...HANDSHAKES, "tools/list"].includes(method))
      this.#watched.set(id, method);
    const field = SUBJECTS.get(method);
    return field ? this.#judge(item, field) : "pass";
  }

  #judge(item: Item, field: string): Routing {
    const { id, method, params } = item.message;
    const { [field]: subject, arguments: args } = objectOf(params);
    if (typeof subject !== "string" || !isFields(args ?? {})) {
      const advice = `${method} takes its ${field} as a string, and any arguments as an object.`;
      return id === undefined ? {} : { reply: errorOf(id, CODES.params, advice) };
    }
    if ([...this.#watched.values()].includes("initialize"))
      return refusal(item, "The server has not yet answered initialize. Send this apart from it.");
    const verdict = method === "tools/call" ? this.guard.judgeCall(subject, args ?? {}) : this.guard.judgeRead(subject);
    if (verdict.decision === "allow") {
      verdict.passed();
      return "pass";
    }
    if (verdict.decision === "deny")
      return refusalBy(verdict, item, `Refused by the rule "${verdict.rule}". ${verdict.reason}`);
    if (!this.#elicitation.offered || id === undefined)
      return refusalBy(
        verdict,
        item,
        `The rule "${verdict.rule}" needs the user's approval, and this client cannot ask for it. ${verdict.reason}`,
      );
    void this.#ask(item, subject, verdict);
    return {};
  }

  async #ask(item: Item, subject: string, verdict: Judged): Promise<void> {
    const { id, params } = item.message;
    const controller = new AbortController();
    this.#asking.set(id, controller);
    const args = objectOf(params).arguments;
    const approved = await this.#elicitation
      .approve(subject, args, [verdict.reason], controller.signal)
      .catch(() => false);
    this.#asking.delete(id);
    if (controller.signal.aborted) return;
    if (!approved)
      return this.toClient(
        JSON.stringify(refusalBy(verdict, item, `The user did not approve this. ${verdict.reason}`).reply),
      );
    verdict.passed();
    this.toServer(item.text);
  }
}

function refusalBy(verdict: Judged, item: Item, reason: string): { reply?: Message } {
  verdict.refused(reason);
  return refusal(item, reason);
}

/** A notification gets no reply. */
function refusal({ message: { id, method } }: Item, reason: string): { reply?: Message } {
  if (id === undefined) return {};
  return { reply: method === "tools/call" ? resultOf(id, toolFailure(reason)) : errorOf(id, REFUSED, reason) };
}

function messagesIn(line: string): Message[] {
  try {
    return [JSON.parse(line)].flat().map(objectOf);
  } catch {
    return [];
  }
}

interface Item {
  message: Message;
  /** As the client spelled it, which keeps numbers that are too long for a double. */
  text: string;
  /** Why it cannot be passed on. */
  fault?: string;
}

const ENVELOPE_KEYS = ["method", "params"];
const PARAMS_KEYS = ["name", "arguments", "uri"];

/** Reads a client's line so that no server can parse it differently than we judged it. Throws if it is not JSON. */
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
  if (!isFields(message)) return "A message must be a JSON object.";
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
