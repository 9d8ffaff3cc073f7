// The Agent Client Protocol's methods, on one connection.
import {
  type AgentContext,
  type AuthMethod,
  agent,
  type ClientCapabilities,
  type InitializeResponse,
  MessageTooLargeError,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { messageOf } from "#guards/errors.ts";
import { version } from "#package.json";
import { MEGABYTE } from "#system/files/limits.ts";
import { type Editor, failure } from "./outbox.ts";
import { type Launch, Sessions } from "./sessions.ts";

/** Room for as many images as a message takes, in base64. */
const MOST_MESSAGE_BYTES = 96 * MEGABYTE;
/** How long cancelled turns have to end in good order. */
const GRACE_MS = 5000;

const KEY: AuthMethod = {
  id: "key",
  name: "Use my API key",
  description: "Run cst-ptc setup in a terminal first, or set the provider's key in this agent's environment.",
};
const SETUP: AuthMethod = { type: "terminal", id: "setup", name: "Choose a provider and a key", args: ["setup"] };

interface EditorAgent {
  /** Resolves when the input has ended. Rejects when it could not be read. */
  ended: Promise<void>;
  /** Cancels every turn, and answers what was asked. */
  finish(): Promise<void>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}

export function serveEditor(
  launch: Launch,
  input: ReadableStream<Uint8Array>,
  write: (line: string) => void,
): EditorAgent {
  const sessions = new Sessions(launch);
  const pending = new Set<Promise<unknown>>();
  let capabilities: ClientCapabilities = {};
  const editor = (client: AgentContext): Editor => ({ client, capabilities });

  function answer<Response>(work: () => Response | Promise<Response>): Promise<Response> {
    const answered = (async () => work())()
      .catch((error) => Promise.reject(error instanceof RequestError ? error : failure("failed", messageOf(error))))
      .finally(() => pending.delete(answered));
    pending.add(answered);
    return answered;
  }

  async function finish(): Promise<void> {
    // The pauses let the SDK hand over what it has read, and write what it was given.
    await Bun.sleep(1);
    await Promise.race([Promise.allSettled([sessions.cancelAll(), ...pending]), Bun.sleep(GRACE_MS)]);
    await Bun.sleep(1);
  }

  const app = agent({ name: "cst-ptc" })
    .onRequest("initialize", ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      return initializeResponse(capabilities);
    })
    .onRequest("authenticate", ({ params }) =>
      answer(() => {
        if (params.methodId === KEY.id) return sessions.authenticate();
        throw failure("invalid", `"${params.methodId}" is no way to authenticate here. Use "${KEY.id}".`);
      }),
    )
    .onRequest("session/new", ({ params, client }) =>
      answer(async () => {
        const session = await sessions.open(editor(client), params);
        return { sessionId: session.id, ...session.choices };
      }),
    )
    .onRequest("session/load", ({ params, client }) =>
      answer(async () => (await sessions.open(editor(client), params, true)).choices),
    )
    .onRequest("session/resume", ({ params, client }) =>
      answer(async () => (await sessions.open(editor(client), params)).choices),
    )
    .onRequest("session/list", ({ params }) => answer(() => sessions.list(params)))
    .onRequest("session/close", ({ params }) => answer(() => sessions.close(params.sessionId)))
    .onRequest("session/set_mode", ({ params }) =>
      answer(() => sessions.get(params.sessionId).choose("mode", params.modeId)),
    )
    .onRequest("session/set_config_option", ({ params }) =>
      answer(async () => {
        const session = sessions.get(params.sessionId);
        await session.choose(params.configId, params.value);
        return { configOptions: session.choices.configOptions };
      }),
    )
    .onRequest("session/prompt", ({ params, signal }) =>
      answer(async () => ({ stopReason: await sessions.get(params.sessionId).prompt(params.prompt, signal) })),
    )
    .onNotification("session/cancel", ({ params }) => void sessions.cancel(params.sessionId));

  // The SDK answers nothing once its input has ended, so the end is held back.
  const held = input.pipeThrough(new TransformStream<Uint8Array, Uint8Array>({ flush: finish }));
  const output = new WritableStream<Uint8Array>({ write: (line) => write(new TextDecoder().decode(line)) });
  const stream = ndJsonStream(output, held, { maxMessageBytes: MOST_MESSAGE_BYTES });
  const connection = app.connect(stream);
  const ended = connection.closed.then(() => {
    const { reason } = connection.signal;
    if (reason instanceof MessageTooLargeError)
      throw new Error(`The editor sent a message over ${MOST_MESSAGE_BYTES / MEGABYTE} MB. Attach less at a time.`);
  });
  return { ended, finish, close: () => sessions.closeAll() };
}

function initializeResponse({ auth }: ClientCapabilities): InitializeResponse {
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: "cst-ptc", version },
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, audio: false, embeddedContext: true },
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: { list: {}, resume: {}, close: {} },
    },
    authMethods: auth?.terminal ? [SETUP, KEY] : [KEY],
  };
}
