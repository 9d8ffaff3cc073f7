// `relay/<provider>/<path>`, for providers that refuse calls from a browser. The page brings its own key.

import { blanksIn } from "#config/base.ts";
import { messageOf } from "#guards/errors.ts";
import type { ProviderPreset } from "#model/providers/presets.ts";
import type { Fetch } from "#model/providers/provider.ts";
import { MEGABYTE } from "#system/files/limits.ts";

export const MOST_BODY_BYTES = 48 * MEGABYTE;
const SENT = /^(accept|content-type|authorization|x-api-key|anthropic-(version|beta))$/;
const RETURNED = /^(content-type|retry-after(-ms)?|(x-)?request-id|x-should-retry)$/;
/** No escapes, and no dots alone: whatever a provider's server decodes, the path stays under its base. */
const PLAIN_NAME = /^(?!\.+$)[\w.:@~-]+$/;

export interface RelayOptions {
  providers: ReadonlyMap<string, ProviderPreset>;
  fetchFor(provider: ProviderPreset): Fetch;
}

/** In the form that providers use, so that the page shows the message. */
export function refusal(status: number, message: string): Response {
  return Response.json({ error: { message } }, { status });
}

/** `route` is what follows `relay/`, still escaped. With none, it lists the providers. */
export async function relay(request: Request, route: string, { providers, fetchFor }: RelayOptions): Promise<Response> {
  if (!["GET", "POST"].includes(request.method)) return refusal(405, "The relay takes only GET and POST.");
  if (route === "") {
    const listed = [...providers].map(([name, { base, wire, model }]) => ({ name, base, wire, model }));
    return Response.json({ version: 1, providers: listed });
  }
  const [name, ...path] = route.split("/");
  const provider = [...providers].find(([known]) => encodeURIComponent(known) === name)?.[1];
  if (!provider || blanksIn(provider.base).length > 0) {
    return refusal(404, "The relay has no such provider. Add it to settings.json, and start cst-ptc app again.");
  }
  if (path.length === 0 || !path.every((part) => PLAIN_NAME.test(part))) {
    return refusal(400, "The relay takes a plain path after the provider's name, such as chat/completions.");
  }
  const body = request.method === "POST" ? await readBody(request) : undefined;
  if (body === "too large") {
    return refusal(413, `The request is over the relay's ${MOST_BODY_BYTES / MEGABYTE} MB. Send fewer images.`);
  }
  const { method, headers, signal } = request;
  const url = `${provider.base}/${path.join("/")}${new URL(request.url).search}`;
  const { origin } = new URL(url);
  try {
    const answer = await fetchFor(provider)(url, {
      method,
      body,
      signal,
      headers: only(SENT, headers),
      redirect: "manual",
    });
    if (answer.status < 300 || answer.status >= 400) {
      return new Response(answer.body, { status: answer.status, headers: only(RETURNED, answer.headers) });
    }
    await answer.body?.cancel();
    // Not a 5xx, which the page would try again.
    return refusal(421, `${origin} redirects, which the relay does not follow. Correct its base in settings.json.`);
  } catch (error) {
    return refusal(502, `The relay cannot reach ${origin} (${messageOf(error)}). Check the network and its base.`);
  }
}

function only(names: RegExp, headers: Headers): Record<string, string> {
  return Object.fromEntries([...headers].filter(([name]) => names.test(name)));
}

async function readBody(request: Request): Promise<Buffer<ArrayBuffer> | "too large"> {
  if (Number(request.headers.get("content-length")) > MOST_BODY_BYTES) return "too large";
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of request.body ?? []) {
    size += part.length;
    if (size > MOST_BODY_BYTES) return "too large";
    parts.push(part);
  }
  return Buffer.concat(parts);
}
