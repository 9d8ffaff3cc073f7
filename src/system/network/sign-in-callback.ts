import { messageOf } from "#guards/errors.ts";

export interface Callback {
  url: string;
  state: string;
  /** For a service that sends no `state` back: the same secret, in the path. */
  urlWithState: string;
  /** What the browser came back with. */
  answer: Promise<URLSearchParams>;
  stop(): Promise<void>;
}

/** Listens on loopback for the browser's return. A request without this sign-in's `state` is turned away. */
export function listenForCallback(port = 0, path = "/callback"): Callback {
  const state = crypto.randomUUID();
  const { promise: answer, resolve } = Promise.withResolvers<URLSearchParams>();

  function respond(request: Request): Response {
    const { pathname, searchParams } = new URL(request.url);
    const isOurs = pathname === path ? searchParams.get("state") === state : pathname === `${path}/${state}`;
    if (!isOurs) return new Response("This is not the sign-in that cst-ptc is waiting for.", { status: 400 });
    resolve(searchParams);
    const text = "cst-ptc has the answer. You can close this page and go back to the terminal.";
    return new Response(text, { headers: { connection: "close" } });
  }

  try {
    const server = Bun.serve({ hostname: "127.0.0.1", port, fetch: respond });
    const url = `http://127.0.0.1:${server.port}${path}`;
    return { url, state, urlWithState: `${url}/${state}`, answer, stop: () => server.stop() };
  } catch (error) {
    throw new Error(`cannot listen on port ${port} (${messageOf(error)}); free it, or change oauth.callbackPort`);
  }
}
