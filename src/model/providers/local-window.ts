// A local server's context window is whatever it was started with, so the server is asked for it.

import { isFields } from "#guards/fields.ts";
import { loadFormat } from "./formats.ts";
import { authHeaders } from "./http.ts";
import { type Connection, type Fetch, type LocalServer, type Provider, ProviderError } from "./provider.ts";
import { shownAddress } from "./secrets.ts";

/** Enough for a task of some length between two compactions. */
export const ADVISED_WINDOW = 32_768;
/** In less, the instructions and one program's output do not fit together. */
const LEAST_WINDOW = 6000;
/** For the conversation, after instructions that many tools have made long. */
const LEAST_ROOM = 2000;
const ANSWER_MS = 5000;
const LOAD_MS = 600_000;

/** Gets a route below the server's root, or posts to it. Undefined for any failure: the request proper will report it. */
type Ask = (path: string, body?: object) => Promise<unknown>;

interface ServerKind {
  window(ask: Ask, model: string): Promise<unknown>;
  /** How its user raises the window. */
  cure: string;
}

const SERVERS: Record<LocalServer, ServerKind> = {
  ollama: {
    async window(ask, model) {
      if (!Array.isArray(at(await ask("/api/ps"), "models"))) return undefined;
      // With no prompt this only loads the model, with the window that our requests will get.
      await ask("/api/generate", { model, stream: false });
      const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
      const loaded = listAt(await ask("/api/ps"), "models");
      return at(
        loaded.find((each) => names.includes(String(at(each, "name")).toLowerCase())),
        "context_length",
      );
    },
    cure: `Start Ollama with OLLAMA_CONTEXT_LENGTH=${ADVISED_WINDOW} or more, or raise the context length in its app's settings.`,
  },
  "llama.cpp": {
    window: async (ask, model) =>
      at(await ask(`/props?model=${encodeURIComponent(model)}`), "default_generation_settings", "n_ctx"),
    cure: `Start llama-server with -c ${ADVISED_WINDOW} or more for each of its slots (-np).`,
  },
  lmstudio: {
    async window(ask, model) {
      const instances = listAt(await ask("/api/v1/models"), "models").flatMap((each) =>
        listAt(each, "loaded_instances"),
      );
      return at(
        instances.find((each) => at(each, "id") === model),
        "config",
        "context_length",
      );
    },
    cure: `Load the model again in LM Studio with a context length of ${ADVISED_WINDOW} or more (lms load --context-length).`,
  },
  vllm: {
    window: async (ask, model) =>
      at(
        listAt(await ask("/v1/models"), "data").find((each) => at(each, "id") === model),
        "max_model_len",
      ),
    cure: `Start vLLM with --max-model-len ${ADVISED_WINDOW} or more.`,
  },
};

/** Undefined when the server does not say, as LM Studio does not until it has loaded the model. */
async function askWindow(connection: Connection, fetch: Fetch, signal: AbortSignal): Promise<number | undefined> {
  const { server, base, model } = connection;
  const format = await loadFormat(connection);
  const ask: Ask = async (path, body) => {
    try {
      const response = await fetch(base.replace(/\/v1$/, "") + path, {
        ...(body && { method: "POST", body: JSON.stringify(body) }),
        headers: { "content-type": "application/json", ...authHeaders(format, connection) },
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(body ? LOAD_MS : ANSWER_MS)]),
      });
      return await response.json();
    } catch {
      signal.throwIfAborted();
      return undefined;
    }
  };
  const window = server && (await SERVERS[server].window(ask, model));
  return typeof window === "number" && window > 0 ? window : undefined;
}

export function howToRaiseWindow(server: LocalServer): string {
  return SERVERS[server].cure;
}

/** Asks before each request until the server has said, and keeps the answer in the connection's `serverWindow`. */
export function withServerWindow(provider: Provider, connection: Connection, fetch: Fetch): Provider {
  const { server, base, model } = connection;
  if (!server) return provider;
  return {
    async reply(request, onPiece, signal) {
      const window = connection.serverWindow ?? (await askWindow(connection, fetch, signal));
      if (window === undefined) return provider.reply(request, onPiece, signal);
      const fixed = tokensIn([request.system, request.tools]);
      const stated = `${shownAddress(base)} runs ${model} with a context window of ${window} tokens`;
      if (window < Math.max(LEAST_WINDOW, fixed + LEAST_ROOM))
        throw new ProviderError(`${stated}, which is too small to work in. ${howToRaiseWindow(server)}`);
      // Kept only now, so that a server that was restarted with a larger window is asked again.
      connection.serverWindow = window;
      // The others refuse a request that is too long. Ollama drops its oldest messages, and says nothing.
      if (server === "ollama" && fixed + tokensIn(request.messages) > window)
        throw new ProviderError(`${stated}, and the conversation is longer. ${howToRaiseWindow(server)}`, "overflow");
      return provider.reply(request, onPiece, signal);
    },
  };
}

/** A low estimate, of the text alone. */
function tokensIn(value: unknown): number {
  const text = JSON.stringify(value, (key, part) =>
    ["images", "native", "reasoning"].includes(key) ? undefined : part,
  );
  return Math.round(text.length / 4);
}

function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isFields(inner) ? inner[key] : undefined), value);
}

function listAt(value: unknown, key: string): unknown[] {
  const list = at(value, key);
  return Array.isArray(list) ? list : [];
}
