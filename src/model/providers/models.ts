import { brokeOff, detailOf, failure, serverOf } from "./failure.ts";
import { loadFormat } from "./formats.ts";
import { authHeaders, send } from "./http.ts";
import { type Connection, type Fetch, ProviderError } from "./provider.ts";

/** The names of the provider's models. A refusal rejects with a `ProviderError` that has its `status`. */
export async function listModels(connection: Connection, fetch: Fetch, signal: AbortSignal): Promise<string[]> {
  try {
    return await requestModels(connection, fetch, signal);
  } catch (error) {
    if (!connection.renewKey || !(error instanceof ProviderError) || error.reason !== "key") throw error;
    connection.key = await connection.renewKey();
    return requestModels(connection, fetch, signal);
  }
}

async function requestModels(connection: Connection, fetch: Fetch, signal: AbortSignal): Promise<string[]> {
  const format = await loadFormat(connection);
  const headers = authHeaders(format, connection);
  const response = await send(connection, fetch, {
    method: "GET",
    path: format.modelsPath ?? "/models",
    headers,
    signal,
  });
  const body = await response.text().catch((error) => {
    signal.throwIfAborted();
    throw brokeOff(connection, error);
  });
  const names = namesIn(body);
  if (names) return names;
  throw failure(connection, {
    cause: `${serverOf(connection)} sent no list of models`,
    detail: detailOf(body),
    cure: "Check the API key, and that the base ends in /v1.",
    kind: "final",
    status: response.status,
  });
}

function namesIn(body: string): string[] | undefined {
  try {
    const parsed = JSON.parse(body);
    // Ollama with no models has null for its list.
    if (parsed.data === null) return [];
    // A ChatGPT plan's list has another shape, and holds models that are not to be offered.
    if (!parsed.data && Array.isArray(parsed.models) && parsed.models[0]?.slug) {
      const offered: { slug: string; visibility?: string }[] = parsed.models;
      return offered.filter(({ visibility }) => visibility === "list").map(({ slug }) => slug);
    }
    const models: { id?: unknown }[] = Array.isArray(parsed) ? parsed : parsed.data;
    // Gemini lists each as "models/NAME".
    return models.flatMap(({ id }) => (typeof id === "string" ? [id.replace(/^models\//, "")] : []));
  } catch {
    return undefined;
  }
}
