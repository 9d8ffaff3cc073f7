// A transcript that is fed events by hand, and read as plain text.
import { onTestFinished } from "bun:test";
import { Keymap } from "#ui/terminal/keys/keymap.ts";
import { createLook } from "#ui/terminal/look.ts";
import { TranscriptView } from "#ui/terminal/transcript/transcript-view.ts";

export const user = (text) => ({ type: "user", text, images: [] });
export const request = { type: "request", provider: "p", model: "m" };
export const text = (text) => ({ type: "text", text });
export const program = (code = "work();", description = "A step") => ({ type: "program", id: "p", code, description });
export const progress = (text) => ({ type: "progress", program: "p", text });
export const result = (more = {}) => ({
  type: "result",
  program: "p",
  ok: true,
  output: "",
  changed: [],
  ms: 5,
  ...more,
});
export const done = (more = {}) => ({ type: "done", status: "ok", text: "", goal: null, changed: [], ...more });

export function call(tool, args, more = {}) {
  return {
    type: "call",
    program: "p",
    tool,
    args,
    decision: "allow",
    rule: "mode",
    reason: "",
    ok: true,
    ms: 2,
    ...more,
  };
}

export const plain = (lines) => lines.map((line) => Bun.stripANSI(line).trimEnd()).join("\n");

export function transcriptOf(events = [], env = {}) {
  let renders = 0;
  const keymap = new Keymap({ leader: "ctrl+x", chosen: new Map(), faults: [] });
  const transcript = new TranscriptView(createLook(env), keymap, () => renders++);
  onTestFinished(() => transcript.rest());
  const show = (...more) => {
    for (const event of more) transcript.show(event);
  };
  show(...events);
  return { transcript, show, renders: () => renders, screen: (width = 80) => plain(transcript.render(width)) };
}
