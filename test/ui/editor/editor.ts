// An editor: the official client, on the executable's standard input and output.
import { onTestFinished } from "bun:test";
import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { EXECUTABLE } from "#test/support/executable.ts";
import { model } from "#test/support/product.ts";

export const text = (text) => ({ type: "text", text });
export const choose = (optionId) => () => ({ outcome: { outcome: "selected", optionId } });
export const never = () => new Promise(() => {});
export const failureOf = (promise) =>
  promise.then(
    (value) => ({ value }),
    ({ code, message }) => ({ code, message }),
  );
export const textOf = (card) => card.content.map(({ content }) => content?.text ?? "").join("\n");
export const diffsOf = (card) => card.content.filter(({ type }) => type === "diff").map(({ type, ...diff }) => diff);

/** It starts outside the workspace, as an editor's agent may. With `replies` null, there is no model and no key. */
export async function editor(place, replies = [], { flags = [], env = {}, capabilities = {}, permit, elicit } = {}) {
  const scripted = replies && model(replies);
  const child = Bun.spawn([...EXECUTABLE, "acp", ...(scripted?.flags ?? []), ...flags], {
    cwd: place.outside,
    env: { ...place.env, ...env },
    stdin: "pipe",
    stderr: "pipe",
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const [heard, raw] = child.stdout.tee();
  const output = new Response(raw).text();
  const input = new WritableStream({ write: (bytes) => void child.stdin.write(bytes) });
  const notifications = [];
  const permissions = [];
  const forms = [];
  const { agent } = client({ name: "test" })
    .onNotification("session/update", ({ params }) => void notifications.push(params))
    .onRequest("session/request_permission", ({ params }) => permit(params, permissions.push(params)))
    .onRequest("elicitation/create", ({ params }) => elicit(params, forms.push(params)))
    .connect(ndJsonStream(input, heard));
  const hello = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: capabilities,
  });

  function session(sessionId, opened) {
    const updates = (kind?) =>
      notifications
        .filter((params) => params.sessionId === sessionId && (!kind || params.update.sessionUpdate === kind))
        .map(({ update }) => update);
    /** Each tool call as it now stands. */
    function cards(name?) {
      const all = new Map();
      for (const update of updates()) {
        if (!update.toolCallId) continue;
        if (all.has(update.toolCallId) === (update.sessionUpdate === "tool_call"))
          throw new Error(`out of order: ${JSON.stringify(update)}`);
        all.set(update.toolCallId, { ...all.get(update.toolCallId), ...update });
      }
      return [...all.values()].filter((card) => !name || card.name === name);
    }
    const send = (...prompt) => agent.request("session/prompt", { sessionId, prompt });
    return {
      ...opened,
      sessionId,
      updates,
      cards,
      send,
      said: (kind = "agent_message_chunk") =>
        updates(kind)
          .map(({ content }) => content.text)
          .join(""),
      prompt: async (words = "Do the task.") => (await send(text(words))).stopReason,
      cancel: () => agent.notify("session/cancel", { sessionId }),
      setMode: (modeId) => agent.request("session/set_mode", { sessionId, modeId }),
      set: (configId, value) => agent.request("session/set_config_option", { sessionId, configId, value }),
    };
  }

  async function open(more = {}, method = "session/new") {
    const params = { cwd: place.root, mcpServers: [], ...more };
    const opened = await agent.request(method, params);
    return session(opened.sessionId ?? params.sessionId, opened);
  }

  async function leave() {
    child.stdin.end();
    return child.exited;
  }
  return { agent, child, hello, open, leave, output, permissions, forms, requests: scripted?.requests };
}
