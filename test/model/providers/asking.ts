import { wireProvider } from "#model/providers/wire.ts";
import { KEY } from "#test/support/model.ts";

export const CONNECTION = {
  provider: "own",
  wire: "chat",
  base: "http://model.test/v1",
  key: KEY,
  model: "m",
  effort: "max",
};

export function ask(fetch, connection = {}, request = {}, onPiece = (_) => {}) {
  const whole = { system: "s", messages: [], tools: [], ...request };
  return wireProvider({ ...CONNECTION, ...connection }, fetch).reply(whole, onPiece, new AbortController().signal);
}

export function failureOf(work) {
  return work.then(
    () => Promise.reject(new Error("it did not fail")),
    (error) => error,
  );
}

/** The body and headers of the request that would be sent. */
export async function sent(connection, request = {}) {
  let seen;
  const fetch = async (_, { body, headers }) => {
    seen = { body: JSON.parse(new TextDecoder().decode(body)), headers };
    return new Response("", { status: 400 });
  };
  await failureOf(ask(fetch, connection, request));
  return seen;
}
