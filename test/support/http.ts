// A client of the executable's servers.
import { once } from "node:events";
import { createServer } from "node:net";
import { EXECUTABLE } from "./executable.ts";

/** The caller ends `child`. */
export async function startServer(args, options, executable = EXECUTABLE) {
  const child = Bun.spawn([...executable, ...args, ...(args.includes("--port") ? [] : ["--port", "0"])], {
    ...options,
    stdin: "ignore",
    stderr: "pipe",
  });
  const stderr = child.stderr.text();
  const { value } = await child.stdout.getReader().read();
  if (!value) throw new Error(`the server did not start: ${await stderr}`);
  const address = new TextDecoder().decode(value);
  const { origin, port, hash } = new URL(address);
  const token = options.env.CST_SERVE_TOKEN ?? hash.slice("#token=".length);

  const call = (method, path, body?, { headers, signal } = {}) =>
    fetch(`${origin}/api${path}`, {
      method,
      signal,
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }), ...headers },
    });
  const json = async (method, path, body?) => (await call(method, path, body)).json();

  function sessionAt(id) {
    const path = `/sessions/${id}`;
    const post = (route, body?) => call("POST", `${path}/${route}`, body);
    const stream = async (method, route, body?, headers?) => {
      const connection = new AbortController();
      const response = await call(method, `${path}/${route}`, body, { headers, signal: connection.signal });
      if (!response.ok) throw new Error(await response.text());
      return eventsOf(response, connection);
    };
    return {
      id,
      path,
      post,
      stream,
      read: () => json("GET", path),
      send: (text) => stream("POST", "messages?prompts=true", { text }),
      run: (code, check?) => stream("POST", "programs?prompts=true", { code, check }),
      follow: (lastId?) => stream("GET", "events", undefined, lastId && { "last-event-id": lastId }),
    };
  }
  const session = async (change = {}) => sessionAt((await json("POST", "/sessions", change)).id);
  return { child, stderr, address, origin, port, token, call, json, session, sessionAt };
}

/** Reads only when it is asked to, so that a test can be a slow client. */
function eventsOf(response, connection) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const events = [];
  const ids = [];
  let rest = "";
  let seen = 0;

  async function more() {
    const { value, done } = await reader.read();
    const frames = (rest + (value ?? "")).split("\n\n");
    rest = frames.pop();
    for (const frame of frames.filter((frame) => !frame.startsWith(":"))) {
      events.push(JSON.parse(frame.slice(frame.indexOf("data: ") + "data: ".length)));
      ids.push(/^id: (.+)/.exec(frame)?.[1]);
    }
    return !done;
  }

  return {
    events,
    ids,
    /** The next event of this type. */
    async next(type) {
      for (;;) {
        if (seen === events.length && !(await more())) throw new Error(`no ${type} in ${JSON.stringify(events)}`);
        if (seen < events.length && events[seen++].type === type) return events[seen - 1];
      }
    },
    async ended() {
      while (await more());
      const all = (type) => events.filter((event) => event.type === type);
      return { events, all, result: all("result").at(-1), done: events.at(-1) };
    },
    drop: () => connection.abort(),
  };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
