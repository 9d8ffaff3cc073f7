// `doctor --live`: one small request that asks for a tool call, sent as a session would send it.

import { RUN_CODE } from "#agent/run-code.ts";
import { type Endpoint, withKey } from "#config/connection.ts";
import { isFields } from "#guards/fields.ts";
import { ADVISED_WINDOW, howToRaiseWindow } from "#model/providers/local-window.ts";
import type { Connection, ModelRequest, Reply } from "#model/providers/provider.ts";
import { hideQuotedSecrets } from "#model/providers/secrets.ts";
import { FLAG_HINTS } from "#platform/local/hints.ts";
import { connectModel } from "#platform/local/model.ts";
import { shortened } from "#text/call-summary.ts";
import { hinted } from "#text/error-codes.ts";
import type { Setup } from "./invocation.ts";

/** Long enough for a local server to load its model. */
const WAIT_SECONDS = 180;

const REQUEST: ModelRequest = {
  system: "This is a test of the connection. Make the one tool call that is asked for, and say nothing else.",
  messages: [{ type: "user", text: `Call ${RUN_CODE.name} with the code: return 6 * 7` }],
  tools: [RUN_CODE],
};

export interface Finding {
  ok: boolean;
  text: string;
}

/** The call that comes back is never run. */
export async function tryModel(endpoint: Endpoint, setup: Setup, interrupted: AbortSignal): Promise<Finding[]> {
  const late = AbortSignal.timeout(WAIT_SECONDS * 1000);
  const began = performance.now();
  let connection: Connection | undefined;
  try {
    connection = { ...withKey(endpoint, setup.env), retries: 0 };
    const reply = await connectModel(connection, setup).reply(REQUEST, () => {}, AbortSignal.any([interrupted, late]));
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    const key = connection.key ? ", and took the key" : "";
    return [
      { ok: true, text: `${connection.model} answered in ${seconds} s${key}` },
      toolCall(reply, connection),
      { ok: true, text: usage(reply) },
      ...window(connection),
    ];
  } catch (error) {
    if (interrupted.aborted) return [];
    const text = late.aborted
      ? `There was no whole reply within ${WAIT_SECONDS} s. Check the server, or try a smaller model.`
      : hinted(error, FLAG_HINTS);
    return [{ ok: false, text }, ...(connection ? window(connection) : [])];
  }
}

function toolCall({ message, cut }: Reply, connection: Connection): Finding {
  if (message.calls.some(({ name, arguments: text }) => name === RUN_CODE.name && holdsCode(text)))
    return { ok: true, text: "It made the tool call" };
  if (cut) return { ok: false, text: "The reply was cut off before a tool call. Raise the provider's max_tokens." };
  const said = JSON.stringify(shortened(hideQuotedSecrets(connection, message.text), 80));
  const cause = message.calls.length > 0 ? "Its tool call is malformed" : `It made no tool call, and said ${said}`;
  const cure = "Choose a model that can call tools, turn tool calls on in the server, or try --protocol ctl-heredoc.";
  return { ok: false, text: `${cause}. ${cure}` };
}

function holdsCode(text: string): boolean {
  try {
    const args: unknown = JSON.parse(text);
    return isFields(args) && typeof args.code === "string";
  } catch {
    return false;
  }
}

function usage({ usage }: Reply): string {
  if (!usage) return "It reported no usage, so costs are unknown";
  const cost = usage.cost === undefined ? "at an unknown price" : `for $${usage.cost.toPrecision(2)}`;
  return `It used ${usage.input} tokens in and ${usage.output} out, ${cost}`;
}

function window({ server, serverWindow }: Connection): Finding[] {
  if (!server || serverWindow === undefined) return [];
  const stated = `The server's context window is ${serverWindow} tokens`;
  if (serverWindow >= ADVISED_WINDOW) return [{ ok: true, text: stated }];
  return [{ ok: true, text: `${stated}, which is small. ${howToRaiseWindow(server)}` }];
}
