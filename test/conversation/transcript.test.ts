import { expect, test } from "bun:test";
import { Transcript } from "#conversation/transcript/transcript.ts";
import { call, program, request, text } from "../support/transcript.ts";

function opened(past) {
  const transcript = new Transcript(() => {});
  transcript.take({ type: "opened", past });
  return transcript;
}

test("a retry voids what was streamed, and a history that ends in mid-reply goes on", () => {
  const retry = { type: "retry", attempt: 1, most: 3, waitMs: 10, reason: "cut off" };
  const transcript = opened([request, text("Void"), retry, text("Kept")]);
  transcript.take(text(" whole"));
  expect(transcript.items.map(({ text }) => text.en ?? text)).toEqual([
    "Retry 1 of 3, after 10ms: cut off",
    "Kept whole",
    "Writing",
  ]);
});

test("a subagent's calls stay its own, and it stops with its program", () => {
  const transcript = opened([
    program(),
    { type: "subagent", id: 1, agent: "explore", description: "Look", status: "running" },
    { type: "subagent_event", id: 1, agent: "explore", event: call("read_file", {}, { decision: "deny", ok: false }) },
  ]);
  transcript.rest();
  const [{ calls, subagents, ending }] = transcript.items;
  expect([calls.count, ending.type]).toEqual([0, "unfinished"]);
  expect(subagents.get(1)).toMatchObject({ status: "interrupted", calls: { refused: 1 } });
});
