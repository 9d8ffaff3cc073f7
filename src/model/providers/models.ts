import { brokeOff, detailOf, failure, serverOf } from "./failure.ts";
import { loadFormat } from "./formats.ts";
import { authHeaders, send } from "./http.ts";
import type { Connection, Fetch } from "./provider.ts";

/** The names of the provider's models. A refusal rejects with a `ProviderError` that has its `status`. */
export async function listModels(connection: Connection, fetch: Fetch, signal: AbortSignal): Promise<string[]> {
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
    const models: { id?: unknown }[] = Array.isArray(parsed) ? parsed : parsed.data;
    // Gemini lists each as "models/NAME".
    return models.flatMap(({ id }) => (typeof id === "string" ? [id.replace(/^models\//, "")] : []));
  } catch {
    return undefined;
  }
}
