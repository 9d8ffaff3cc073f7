import { expect, test } from "bun:test";
import { ProviderError } from "#model/providers/provider.ts";
import { withRetries } from "#model/providers/retry.ts";
import { ask, failureOf } from "./asking.ts";

const reply = (text, cut = false) => ({ message: { type: "assistant", text, calls: [] }, cut });
const busy = (wait?) => new ProviderError("It is busy. Wait.", "transient", wait);

/** The last outcome repeats. */
async function attempt(outcomes, { most = undefined, piece = undefined, random = 0.999 } = {}) {
  const seen = { now: 0, asked: 0, retries: [] };
  const clock = { now: () => seen.now, sleep: async (ms) => (seen.now += ms), random: () => random };
  const provider = {
    async reply(_, onPiece) {
      const outcome = outcomes[seen.asked++] ?? outcomes.at(-1);
      if (piece) onPiece(piece);
      if (outcome instanceof Error) throw outcome;
      return outcome;
    },
  };
  const onPiece = (heard) => heard.type === "retry" && seen.retries.push(heard);
  const asking = withRetries(provider, most, clock).reply({}, onPiece, new AbortController().signal);
  const outcome = await asking.catch((error) => error);
  return { ...seen, outcome };
}

test("failures and empty replies are retried, each after a notice", async () => {
  const { outcome, retries } = await attempt([busy(3000), reply(" "), reply("Hi")]);
  expect(outcome.message.text).toBe("Hi");
  expect(retries).toMatchObject([
    { attempt: 1, most: 5, waitMs: 3000, reason: "It is busy" },
    { attempt: 2, reason: "The model sent an empty reply" },
  ]);
});

test("five retries wait under ten seconds in all, and then it gives up", async () => {
  const { outcome, asked, now } = await attempt([busy()]);
  expect([asked, now < 10_000, outcome.message]).toEqual([6, true, "It is busy. Wait. Gave up after 6 attempts."]);
});

test.each([0, 0.999])(
  "a rate limit or an overload is retried for the whole budget, at a jitter of %d",
  async (random) => {
    for (const status of [429, 529]) {
      const refusal = await failureOf(ask(async () => new Response("", { status })));
      const { outcome, now, retries } = await attempt([refusal], { random });
      expect([now, outcome.kind, outcome.code]).toEqual([180_000, "final", "provider"]);
      expect(retries.every(({ attempt, most }) => attempt <= most)).toBe(true);
      expect((await attempt([refusal], { most: 2 })).asked).toBe(3);
    }
  },
);

test("a wait that would pass the budget is not begun", async () => {
  const { outcome, now } = await attempt([busy(100_000)]);
  expect([now, outcome.message]).toEqual([100_000, expect.stringContaining("100 s (Retry-After), which is beyond")]);
});

test("nothing is retried after a call, a lasting failure or a cut reply, or with no retries", async () => {
  const runs = await Promise.all([
    attempt([busy()], { piece: { type: "call" } }),
    attempt([new ProviderError("No.")]),
    attempt([new ProviderError("Long.", "overflow")]),
    attempt([reply("", true)]),
    attempt([busy()], { most: 0 }),
  ]);
  expect(runs.map(({ asked }) => asked)).toEqual([1, 1, 1, 1, 1]);
});

test("an interruption ends a wait", async () => {
  const stop = new AbortController();
  const provider = withRetries({ reply: () => Promise.reject(busy(170_000)) });
  const asking = provider.reply({}, () => setTimeout(() => stop.abort("stopped")), stop.signal);
  expect(await failureOf(asking)).toBe("stopped");
});
