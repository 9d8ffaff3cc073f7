import { expect, jest, onTestFinished, test } from "bun:test";
import fc from "fast-check";
import { httpBackend } from "#conversation/remote/http-backend.ts";
import { chunk } from "#test/support/model.ts";
import { until } from "#test/support/product.ts";
import { eventStream, Feed } from "#ui/http/event-stream.ts";
import { ASK, heldReply, ran, served, write } from "./served.ts";

const MEGABYTE = 2 ** 20;
const typesOf = (events) => events.map(({ type }) => type);

test("a turn outlives its connection, and Last-Event-ID gives just what was missed", async () => {
  const held = heldReply({ code: write("a") });
  const server = await served({ replies: [held.reply] });
  const session = await server.session();
  const whole = await session.follow();
  const turn = await session.send("Go");
  await turn.next("request");
  turn.drop();
  held.release();
  await whole.next("done");

  const lastId = turn.ids.at(-1);
  const resumed = await session.follow(lastId);
  await resumed.next("done");
  const missed = whole.events.slice(whole.ids.indexOf(lastId) + 1, typesOf(whole.events).indexOf("done") + 1);
  expect(resumed.events.slice(0, missed.length)).toEqual(missed);
  expect([typesOf(missed).includes("call"), server.place.exists("a")]).toEqual([true, true]);
});

test.each([undefined, "nonsense", "00000000-1"])(
  "with the id %p, a follower gets the history and the prompts",
  async (id) => {
    const session = await (await served({ replies: [{ text: "Hm.", code: `return ${ASK}` }] })).session();
    const turn = await session.send("Go");
    const asked = await turn.next("question");
    const follower = await session.follow(id);
    expect(await follower.next("question")).toEqual(asked);
    expect(typesOf(follower.events)).toEqual(["opened", "status", "question"]);
    expect(typesOf(follower.events[0].past).slice(0, 3)).toEqual(["user", "request", "text"]);
    await session.post(`questions/${asked.id}`, { text: "b" });
    expect((await turn.ended()).result.value).toBe("b");
  },
);

test("a follower that joins in mid-reply gets the text so far", async () => {
  const endless = () =>
    new Response(new ReadableStream({ start: (body) => body.enqueue(chunk({ content: "So far" })) }));
  const session = await (await served({ replies: [endless] })).session();
  await (await session.send("Go")).next("text");
  const { past } = await (await session.follow()).next("opened");
  expect(past).toMatchObject([{ type: "user" }, { type: "request" }, { type: "text", text: "So far" }]);
});

test("a result larger than the feed arrives whole", async () => {
  const { result, done } = await ran(await (await served()).session(), `return "x".repeat(${20 * MEGABYTE})`);
  expect([result.value.length, done.status]).toEqual([20 * MEGABYTE, "ok"]);
});

test("a reader that stalls holds a bounded feed, and then gets a snapshot and the turn's end", async () => {
  const feed = new Feed();
  const span = { after: 0 };
  const reader = eventStream({ feed, snapshot: () => [{ type: "opened", past: [] }] }, span).body.getReader();
  feed.add({ type: "text", text: "first" });
  await reader.read();
  await reader.read();
  const text = "x".repeat(MEGABYTE / 4);
  let most = 0;
  for (let count = 0; count < 200; count++) {
    feed.add({ type: "text", text });
    most = Math.max(most, Array.from({ length: feed.head }, (_, i) => feed.get(i + 1)).filter(Boolean).length);
  }
  expect(most).toBeLessThanOrEqual(4 * 17);
  Object.assign(span, { until: feed.head, last: { type: "done" } });
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) rest += Buffer.from(piece.value);
  expect([...rest.matchAll(/"type":"(\w+)"/g)].map(([, type]) => type)).toEqual(["opened", "done"]);
  expect(feed.readers.size).toBe(0);
});

test("a quiet stream sends a comment every 15 seconds, and leaves the feed when its client goes", async () => {
  jest.useFakeTimers();
  onTestFinished(() => jest.useRealTimers());
  const feed = new Feed();
  const reader = eventStream({ feed }, { after: 0 }).body.getReader();
  await reader.read();
  for (let beat = 0; beat < 2; beat++) {
    const next = reader.read();
    for (let tick = 0; tick < 20; tick++) await Promise.resolve();
    jest.advanceTimersByTime(15_000);
    expect(Buffer.from((await next).value).toString()).toBe(": alive\n\n");
  }
  await reader.cancel();
  expect(feed.readers.size).toBe(0);
});

test("a stream gives its span's events once and in order, whatever their text", async () => {
  const streams = async (texts, skipped) => {
    const feed = new Feed();
    for (const text of texts) feed.add({ type: "text", text });
    const after = Math.min(skipped, texts.length);
    const body = await eventStream({ feed }, { after, until: feed.head }).text();
    const data = body.split(/\r\n?|\n/).filter((line) => line.startsWith("data: "));
    expect(data.map((line) => JSON.parse(line.slice(6)).text)).toEqual(texts.slice(after));
  };
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\n\ndata: {}\n\n", "\r", "x".repeat(40_000)));
  await fc.assert(fc.asyncProperty(fc.array(text), fc.nat(5), streams), { seed: 1, numRuns: 50 });
});

function following(backend, id) {
  const events = [];
  const leaving = new AbortController();
  const ended = backend.follow(id, (event) => events.push(event), leaving.signal);
  const heard = (type) => until(() => events.find((event) => event.type === type), type);
  return { events, ended, heard, leave: () => leaving.abort() };
}

test("the page's backend drives a turn, and hears each event once though its connections keep breaking", async () => {
  const server = await served({ replies: [{ code: `${ASK}; ${write("a")}` }] });
  const steady = httpBackend(server);
  // Every stream is cut after its first piece with an event, and in the middle of the next event.
  async function cutting(url, init) {
    let text = "";
    for await (const piece of (await fetch(url, init)).body.pipeThrough(new TextDecoderStream())) {
      text += piece;
      if (text.includes("id: ") && text.endsWith("\n\n")) break;
    }
    return new Response(`${text}id: torn-1\ndata: {"type":`);
  }
  const id = await steady.createSession();
  await steady.changeSession(id, { approval: "ask" });
  const [whole, broken] = [following(steady, id), following(httpBackend({ ...server, fetch: cutting }), id)];
  await Promise.all([whole.heard("status"), broken.heard("status")]);
  await steady.send(id, { text: "Go" });
  await steady.answer(id, (await broken.heard("question")).id, "a");
  await steady.approve(id, (await broken.heard("approval")).id, { answer: "once" });
  await Promise.all([whole.heard("done"), broken.heard("done")]);
  const shown = ({ events }) => events.filter(({ type }) => type !== "status");
  expect(shown(broken)).toEqual(shown(whole));
  broken.leave();
  await broken.ended;

  expect(await steady.undo(id)).toMatchObject({ removed: ["a"] });
  expect([await steady.cancel(id), await steady.listSessions()]).toMatchObject([[], [{ id, title: "Go" }]]);
  const trial = await steady.tryPolicy({ policy: "", call: { tool: "read_file", args: { path: ".env" } } });
  expect(trial.verdict.decision).toBe("deny");
  const gone = whole.ended.catch((error) => error.message);
  await steady.deleteSession(id);
  expect(await gone).toMatch(/no session with that id/);
  await expect(httpBackend({ ...server, token: "wrong ☃" }).listSessions()).rejects.toThrow(/token/);
});

test("the page's backend comes back after a restart, with the history anew", async () => {
  const server = await served({ env: { CST_SERVE_TOKEN: "a-token-of-my-own-0123" } });
  const states = [];
  const backend = httpBackend({ ...server, onConnection: (_id, connected) => states.push(connected) });
  const id = await backend.createSession();
  const { events, heard, leave } = following(backend, id);
  await heard("opened");
  await backend.send(id, { text: "Hi" });
  await heard("done");
  server.child.kill("SIGTERM");
  await server.child.exited;
  events.length = 0;
  await server.restart("--port", server.port);
  expect((await heard("opened")).past[0]).toMatchObject({ type: "user", text: "Hi" });
  expect(states).toEqual([false, true]);
  leave();
});
