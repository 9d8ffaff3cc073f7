// A page that holds the engine and nothing else, for the tests to drive through `app`.
import { createEngine } from "#platform/browser/create-engine.ts";

const { worker, wasm } = document.body.dataset;
const stored = (name) => JSON.parse(localStorage.getItem(name) ?? "null") ?? undefined;

const app = {
  engine: createEngine({
    workerUrl: worker,
    wasmUrl: wasm,
    provider: () => stored("provider"),
    guards: () => ({ presets: ["basic"], policy: "", ...stored("guards") }),
  }),
  events: [],

  /** Opens a workspace and a session, each new unless it is named, and follows that. */
  async open(workspace, session) {
    app.workspace = workspace ?? (await app.engine.createWorkspace("Test")).id;
    Object.assign(app, await app.engine.openWorkspace(app.workspace));
    app.session = session ?? (await app.backend.createSession());
    app.events = [];
    const listener = (event) => app.events.push(...(event.type === "opened" ? event.past : [event]));
    app.backend.follow(app.session, listener, new AbortController().signal);
    await app.next("status", 0);
    return [app.workspace, app.session];
  },

  async next(type, from = app.sent, fits = () => true) {
    for (;;) {
      const found = app.events.slice(from).find((event) => event.type === type && fits(event));
      if (found) return found;
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  },

  send(text) {
    app.sent = app.events.length;
    return app.backend.send(app.session, { text });
  },

  async ended() {
    const done = await app.next("done");
    await app.next("status", app.events.indexOf(done), ({ status }) => !status.busy);
    return done;
  },

  turn: (text) => app.send(text).then(app.ended),

  async write(files) {
    for (const [path, text] of Object.entries(files)) await app.files.write(path, new TextEncoder().encode(text));
  },

  async texts() {
    const texts = {};
    for (const { path } of await app.files.list()) texts[path] = new TextDecoder().decode(await app.files.read(path));
    return texts;
  },
};
globalThis.app = app;
