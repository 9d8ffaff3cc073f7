import type { AssistantMessage, Message, ModelCall, Usage } from "#log/entry.ts";
import type { ErrorCode } from "#text/error-codes.ts";

export interface OfferedTool {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  /** Empty for a request that wants only text. */
  tools: readonly OfferedTool[];
}

/** A part of a reply that is still streaming. */
export type Piece =
  | { type: "text" | "reasoning"; text: string }
  /** More of a call's arguments. */
  | { type: "arguments"; text: string }
  /** The reply's next call is confirmed whole, and may run. It will be among the reply's calls, in the same place. */
  | { type: "call"; call: ModelCall }
  /** The attempt failed, and what it streamed is void. Never follows a `call`. */
  | { type: "retry"; attempt: number; most: number; waitMs: number; reason: string };

export interface Reply {
  /** Its calls' arguments are as the model wrote them, which need not be JSON. */
  message: AssistantMessage;
  usage?: Usage;
  /** It ended early: at the model's output limit or, after a confirmed call, with a broken connection. */
  cut: boolean;
}

export interface Provider {
  /** Rejects with a `ProviderError`, or when `signal` aborts. */
  reply(request: ModelRequest, onPiece: (piece: Piece) => void, signal: AbortSignal): Promise<Reply>;
}

/** In US dollars per million tokens. Cache reads and writes cost as much as `input` unless they are given. */
export interface Rates {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
}

export interface Price extends Rates {
  /** In rising order. A request with more than `above` input tokens pays the tier's rates for all of its tokens. */
  tiers?: (Rates & { above: number })[];
}

/** A provider as a turn uses it. */
export interface Model extends Provider {
  provider: string;
  name: string;
  /** In tokens. Undefined when nobody has said. */
  contextWindow?: number;
  /** Undefined when it is unknown. */
  price?: Price;
  /** Another model of the same provider, reached in the same way. */
  sibling?(name: string): Model;
}

/** Its message is one line, with the cause and the cure, and never holds a key. */
export class ProviderError extends Error {
  /** Set for the refusals that have a remedy of their own: a rate limit or overload, a bad key, a bad signature. */
  reason?: "busy" | "key" | "signature";
  /** For the hint that each front end adds. */
  code?: ErrorCode;

  constructor(
    message: string,
    /** `transient` is worth another attempt, and `overflow` a shorter history. */
    readonly kind: "transient" | "overflow" | "final" = "final",
    readonly retryAfterMs?: number,
    /** The HTTP status, when the provider refused the request. */
    readonly status?: number,
  ) {
    super(message);
  }
}

export const EFFORTS = ["low", "medium", "high", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export const WIRES = ["chat", "responses", "anthropic"] as const;
export type Wire = (typeof WIRES)[number];

export const LOCAL_SERVERS = ["ollama", "llama.cpp", "lmstudio", "vllm"] as const;
export type LocalServer = (typeof LOCAL_SERVERS)[number];

/** Where requests go, how, and as whom. */
export interface Connection {
  provider: string;
  wire: Wire;
  /** The preset's wire, when the user named none. It is used instead of `wire` if the server turns out to lack that. */
  presetWire?: Wire;
  /** With the `/v1`, and no slash after it. */
  base: string;
  /** Empty for a server that needs none. It is replaced in place when `renewKey` gives another. */
  key: string;
  /** Gets a new key, after the provider has rejected this one. */
  renewKey?(): Promise<string>;
  /** Sends the key as `Authorization: Bearer` on the anthropic wire too. */
  bearer?: boolean;
  /** The key is an access token from a sign-in with ChatGPT, whose plan pays and which takes a narrower request. */
  chatgptPlan?: boolean;
  /** A sentence for the error about a rejected key, such as that keys are bound to a region. */
  keyHint?: string;
  model: string;
  effort: Effort;
  headers?: Readonly<Record<string, string>>;
  /** Merged into every request's body, over what is there. */
  extraBody?: Readonly<Record<string, unknown>>;
  maxTokens?: number;
  /** The name that `maxTokens` goes by on the chat wire. */
  maxTokensField?: string;
  contextWindow?: number;
  /** The kind of local server, whose window is whatever it was started with. */
  server?: LocalServer;
  /** What that server said its window is. It is set in place, with the first request. */
  serverWindow?: number;
  /** A URL. Empty means none at all; undefined, that the usual variables decide. */
  proxy?: string;
  retries?: number;
  /** Images go through the provider's Files API. */
  uploadImages?: boolean;
  /** The provider deletes an upload after this long. */
  uploadExpiryHours?: number;
  /** Our own uploads are deleted once they are this old. */
  uploadCleanupDays?: number;
  /** The user's, for every model or by a model's name. */
  price?: Rates | Readonly<Record<string, Rates>>;
}

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;
