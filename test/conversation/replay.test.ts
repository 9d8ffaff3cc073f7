import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { replay } from "#conversation/replay.ts";
import { Transcript } from "#conversation/transcript/transcript.ts";
import { task } from "../extensions/roles/tasks.ts";
import { chunk, KEY } from "../support/model.ts";
import { OPEN, until } from "../support/product.ts";
import { talking } from "./talking.ts";

const shell = (command) => `await tools.run_shell({ command: ${JSON.stringify(command)} });`;
const logOf = ({ p, talk }) => readFileSync(join(p.root, ".agent/sessions", `${talk.status.id}.jsonl`), "utf8");

/** The items as plain data, without the times that only a live transcript has. */
function dataOf({ items }) {
  const plain = (key, value) =>
    key === "clock" ? undefined : value instanceof Map ? [...value] : (value?.read?.() ?? value);
  return JSON.parse(JSON.stringify(items, plain));
}

function itemsOf(past) {
  const transcript = new Transcript(() => {});
  transcript.take({ type: "opened", past });
  return dataOf(transcript);
}

/** A conversation whose model takes its replies from `script`, and whose live transcript is kept. */
async function watched(options = {}) {
  const script = [];
  const next = () => {
    const reply = script.shift() ?? { text: "Done." };
    return typeof reply === "function" ? reply() : reply;
  };
  const session = await talking(Array(500).fill(next), { flags: { approval: "yolo" }, ...options });
  const live = new Transcript(() => {});
  session.talk.subscribe((event) => live.take(event));
  const shows = (text) => until(() => JSON.stringify(dataOf(live)).includes(text), text);
  return { ...session, script, shows, live: () => dataOf(live), reloaded: () => itemsOf(session.talk.history.past()) };
}

/** A reply that streams these pieces and then ends too early or, with `hang`, never. */
function partial(deltas, hang) {
  const start = (stream) => {
    stream.enqueue(deltas.map((delta) => chunk(delta)).join(""));
    if (!hang) stream.close();
  };
  return () => new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
}

const say =
  (...replies) =>
  ({ script, talk }) => {
    script.push(...replies);
    talk.send({ text: "Go" });
  };

/** Each starts a turn or another action. `mark` is a word that the session has not shown yet. */
const ACTIONS = {
  talk: say({ reasoning: "Hm.", text: "An **answer**." }),
  print: say({ text: "First.", code: 'console.log("printed"); return { n: 1 };' }),
  flood: say({ code: `${shell("seq 1 20000")} ${shell("echo small; exit 3")} return "x".repeat(50000);` }),
  throws: say({ code: "console.log(1);\nnull.x;" }),
  refused: say({ code: 'await tools.write_file({ path: ".agent/policy.json", content: "{}" });' }),
  retried: say(partial([{ content: "Void" }])),
  fails: say(() => Response.json({ error: { message: "No." } }, { status: 400 })),
  empty: say({ reasoning: "Only a thought." }),
  subagent: say({ code: `return await ${task()};` }, { code: shell("echo inside") }, { text: "Report." }),
  write: (session, mark) => say({ code: `${OPEN}await tools.write_file({ path: "${mark}", content: "x" });` })(session),
  proven: ({ talk }) => talk.send({ text: "Prove it", check: "echo checked" }),
  unproven: ({ talk }) => talk.send({ text: "Prove it", check: "echo broken; exit 1" }),
  command: ({ talk }) => talk.workspace.runCommand("echo mine; exit 2"),
  program: ({ talk }) => talk.runProgram({ text: `${shell("echo own")} return 2;` }),
  undo: ({ talk }) => talk.history.undo(),
  stoppedAtOnce({ talk }) {
    talk.send({ text: "Never mind" });
    talk.cancel();
  },
  async stoppedReply(session, mark) {
    say(partial([{ reasoning_content: "Hm." }, { content: mark }], true))(session);
    await session.shows(mark);
    expect(session.reloaded()).toEqual(session.live());
    session.talk.cancel();
  },
  async stoppedProgram(session, mark) {
    say({ text: "Wait.", code: OPEN + shell(`echo ${mark} | tr m M; sleep 60`) })(session);
    await session.shows(mark.replace("m", "M"));
    expect(session.reloaded()).toEqual(session.live());
    session.talk.cancel();
  },
  steered(session) {
    say(() => {
      session.talk.steer("Also this");
      return { code: "return 1;" };
    })(session);
  },
};

async function sameAfterReload(names) {
  const session = await watched();
  for (const [index, name] of names.entries()) {
    session.script.length = 0;
    await ACTIONS[name](session, `m${index}x`);
    await session.talk.idle();
    expect(session.reloaded(), name).toEqual(session.live());
  }
  const { id } = session.talk.status;
  session.talk.close();
  return { ...session, id };
}

test("every kind of turn shows the same live, after a reload and after a restart", async () => {
  const { live, p, id } = await sameAfterReload(Object.keys(ACTIONS));
  const shown = JSON.stringify(live());
  for (const text of ["20000", "inside", "checked", "Retry 1", '"aborted"', '"refused"', "Also this"]) {
    expect(shown).toContain(text);
  }
  expect(shown).not.toContain("You are done when");
  const again = await watched({ place: p, resume: { id } });
  expect(again.live().slice(0, live().length)).toEqual(live());
});

test("so do turns in any order", async () => {
  const names = fc.array(fc.constantFrom(...Object.keys(ACTIONS)), { minLength: 3, maxLength: 6 });
  const property = fc.asyncProperty(names, async (order) => void (await sameAfterReload(order)));
  await fc.assert(property, { seed: 14, numRuns: 6, endOnFailure: true });
});

test("the log holds a bounded end of each output, and no part of a key", async () => {
  const session = await watched();
  const cutInKey = `printf %s%s ${KEY.slice(0, 4)} ${KEY.slice(4)}; head -c 15990 /dev/zero | tr '\\0' x`;
  say({ code: `${OPEN}${shell(cutInKey)} for (let n = 0; n < 30; n++) ${shell("seq 1 30000")}` })(session);
  await session.talk.idle();
  expect(session.reloaded()[1].calls.rows.at(-1).output.text).toEndWith("29999\n30000\n");
  expect(logOf(session).length).toBeLessThan(450_000);
  expect(logOf(session)).not.toContain(`${KEY.slice(-6)}x`);
});

test("a fork ends with its turn, and a retry shows the message once, as it was typed", async () => {
  const { talk, live } = await watched();
  const messages = () => live().flatMap(({ kind, text }) => (kind === "message" ? text : []));
  talk.send({ text: "One" });
  talk.send({ text: "Two", check: "true" });
  await talk.idle();
  talk.history.retry();
  await talk.idle();
  expect(messages()).toEqual(["One", "Two"]);
  await talk.sessions.fork(1);
  expect(messages()).toEqual(["One"]);
});

test("a log from the first release shows the user's own words, and a stopped program as stopped", () => {
  const terms = "You are done when `make` exits 0. It is the goal's check, and is run after your answer.";
  const [message, reply, card] = itemsOf(
    replay([
      { type: "user", text: `Go\n\n${terms}` },
      { type: "request", provider: "p", model: "m" },
      { type: "program", id: "p", code: "wait()", description: "" },
      { type: "assistant", text: "Waiting.", calls: [{ id: "p" }] },
      { type: "result", program: "p", ok: false, changed: ["a"], ms: 1 },
      { type: "report", id: "p", ok: false, text: "so far\nError (aborted): Stopped.\nChanged before it failed: a" },
      { type: "done", status: "interrupted" },
    ]),
  );
  expect([message.text, reply.text, card.ending.error.kind]).toEqual(["Go", "Waiting.", "aborted"]);
  expect(card.ending.output).toBe("so far\nError (aborted): Stopped.");
});
