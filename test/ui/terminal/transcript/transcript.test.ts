// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the tests look for them
import { expect, jest, onTestFinished, test } from "bun:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { replay } from "#conversation/replay.ts";
import { until } from "#test/support/product.ts";
import { openScreen } from "#test/support/screen.ts";
import { call, done, program, progress, request, result, text, transcriptOf, user } from "#test/support/transcript.ts";

const reasoning = (text) => ({ type: "reasoning", text });

/** Every place where foreign text is shown. */
const everywhere = (words) => [
  { ...user(words), images: [words] },
  { type: "retry", attempt: 1, most: 2, waitMs: 1, reason: words },
  reasoning(words),
  text(`${words}\n\n[a](http://a.test/${words})\n\n\`\`\`js\n${words}\n\`\`\`\n\n> ${words}\n\n|a|\n|-|\n|b|\n\n---`),
  program(words, words),
  progress(words),
  call("run_shell", { command: words }, { ok: false, error: words }),
  call(words, { url: words }, { decision: "deny", rule: words, reason: words, origin: words }),
  { type: "notice", text: words, program: "p" },
  result({
    ok: false,
    value: words,
    output: words,
    changed: [words],
    error: { kind: "runtime", message: words, line: 1 },
  }),
  done({ status: "blocked", goal: { reason: words }, changed: [words] }),
  done({ status: "error", error: words }),
  request,
];

test("an empty session has a welcome, until the first message", () => {
  const { show, screen } = transcriptOf();
  expect(screen()).toContain("Ctrl+P");
  show(user("Hello"));
  expect(screen()).toMatch(/^ › Hello\n\n.*Waiting for the model/);
});

test("a card counts the call that its subagent's row stands for", () => {
  const subagent = { type: "subagent", id: 1, agent: "explore", description: "Look", status: "ok" };
  const calls = [call("read_file", { path: "a" }), subagent, call("task", { description: "Look" })];
  const { screen } = transcriptOf([program("return 1"), ...calls, result({})]);
  expect(screen()).toContain("[explore] Look");
  expect(screen()).toContain("Done · 2 calls");
});

test("Markdown is formatted as it streams, and a link shows where it leads", () => {
  const { show, screen } = transcriptOf([request, text("It is **fi")]);
  screen();
  show(text("ne**. [Docs](https://a.test/)"));
  expect(screen()).toContain("It is fine. Docs (https://a.test/)");
});

test("a retry takes away the void text and thought, and nothing earlier", () => {
  const retry = { type: "retry", attempt: 1, most: 3, waitMs: 1500, reason: "Overloaded." };
  const { show, screen } = transcriptOf([request, text("Kept"), request, reasoning("void"), text("void")]);
  screen();
  show(retry, text("Fresh"), done());
  expect(screen()).toBe("   Kept\n\n ! Retry 1 of 3, after 1.5s: Overloaded.\n\n   Fresh\n");
});

test("a thought is folded with a timer, and no timer runs once the turn is over", () => {
  jest.useFakeTimers();
  onTestFinished(() => jest.useRealTimers());
  const { transcript, show, screen, renders } = transcriptOf([request, reasoning("First.\n")]);
  jest.advanceTimersByTime(3000);
  expect(screen()).toContain("Thinking 3s");
  transcript.toggleLast("thought");
  screen();
  show(reasoning("Second.\nThird."), done());
  expect(screen()).toBe(" ▾ Thought for 3.0s\n   First.\n   Second.\n   Third.\n");
  const before = renders();
  jest.advanceTimersByTime(3000);
  expect(renders()).toBe(before);
});

const check = (outcome) => ({ command: "make", by: "user", outcome, detail: "It failed.\nmore" });

test.each([
  [{ changed: ["a", "b"] }, /Changed 2 files: a, b\n.*Claimed, not proven: there was no goal with a check/],
  [{ changed: ["a"], goal: { check: "npm test" } }, /Claimed, not proven: the goal's check was not run/],
  [{ goal: { proven: true }, check: check("passed") }, /Proven: your check, `make`, passed/],
  [{ status: "unproven", check: check("failed") }, /Unproven: .* did not pass\.\n.*It failed\./],
  [{ status: "blocked", goal: { reason: "No key." } }, /Blocked: No key\./],
  [{ status: "interrupted" }, /Interrupted/],
  [{ status: "error", error: "Wrong key." }, /Error: Wrong key\./],
])("a turn's end says how it stands: %j", (ending, shown) => {
  expect(transcriptOf([user("Go"), done(ending)]).screen()).toMatch(shown);
});

test("a session that was cut off opens with nothing running", () => {
  const { screen } = transcriptOf([user("Old"), { type: "opened", past: [user("Go"), reasoning("Hm"), program()] }]);
  expect(screen()).toMatch(/^ › Go\n\n ▸ Thought · Hm\n[\s\S]*Did not finish\n$/);
});

test("a long session shows its end at once, and the rest soon, after a resize too", async () => {
  const past = Array.from({ length: 300 }, (_, n) => [
    user(`Question ${n} ${"word ".repeat(12)}`),
    text(`Answer ${n}`),
  ]);
  const { screen } = transcriptOf([{ type: "opened", past: past.flat() }]);
  for (const width of [100, 40]) {
    const first = screen(width);
    expect(first).toContain("Answer 299");
    expect(first).not.toContain("Question 0");
    await until(() => screen(width).startsWith(" › Question 0"));
    expect(screen(width).match(/Answer/g)).toHaveLength(300);
  }
});

test("no text passes an escape sequence on, or makes a line too wide", () => {
  const pieces = [
    "\x1b]2;x\x07",
    "\x1b[41m",
    "\x9b",
    "&#27;[41m",
    "&#x1b;",
    "\r",
    "\n",
    "\t",
    "汉字",
    "👩‍👩‍👧",
    "word ",
    "*",
    "$",
  ];
  const words = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((all) => all.join(""));
  const property = fc.property(words, fc.integer({ min: 1, max: 90 }), fc.boolean(), (foreign, width, open) => {
    const { transcript, show } = transcriptOf();
    transcript.setDetails(open);
    transcript.setThinking(open);
    show(...everywhere(foreign));
    for (const line of transcript.render(width)) {
      expect(visibleWidth(line)).toBeLessThanOrEqual(width);
      expect(line.replace(/\x1b\[(?!41m)[\d;]*m/g, "")).not.toMatch(/[\x00-\x1f\x7f-\x9f]/);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 80 });
});

test("quotes nested deeper than the stack are shown as they are", () => {
  expect(transcriptOf([text(`${">".repeat(20_000)} end`), done()]).screen()).toContain("end");
});

test("NO_COLOR and CST_ASCII leave neither colours nor other glyphs", () => {
  const { transcript } = transcriptOf(everywhere("word ".repeat(40)), { NO_COLOR: "1", CST_ASCII: "1" });
  expect(transcript.render(140).join("")).not.toMatch(/[^\x1b -~]|\[38;/);
});

test("the interface speaks Chinese where the locale does", () => {
  const { screen } = transcriptOf([program(), result(), done({ changed: ["a"] })], { LANG: "zh_CN.UTF-8" });
  expect(screen()).toMatch(/完成[\s\S]*改动了 1 个文件：a\n.*未经验证/);
});

test("a long code block reads the same while it streams as once it has closed", () => {
  const { show, screen } = transcriptOf([text("Here:\n\n```python\n")]);
  for (let line = 0; line < 45; line++) {
    show(text(`print(${line})\n`));
    screen();
  }
  const [streaming] = screen().split("print(44)");
  show(text("```\nThat is **all**."));
  expect(screen()).toStartWith(`${streaming}print(44)\n   ${"─".repeat(16)}\n\n   That is all.`);
});

test("a turn that was proven is still proven when its session is opened again", () => {
  const goal = { check: "make", checkBy: "user", proven: true };
  const checked = call("run_shell", { command: "make" }, { program: "check" });
  const ending = { type: "done", status: "ok" };
  const more = [user("More"), program(), result({ changed: ["a"] }), ending];
  const past = replay([user("Go"), checked, { type: "goal", goal }, ending, ...more]);
  expect(transcriptOf([{ type: "opened", past }]).screen()).toMatch(
    /check: make[\s\S]*Passed[\s\S]*Proven[\s\S]*More[\s\S]*Claimed/,
  );
});

test("a compaction between turns that fails leaves nothing spinning", () => {
  const { transcript, screen } = transcriptOf([{ ...request, purpose: "compaction" }]);
  expect(screen()).toContain("Compacting");
  transcript.rest();
  expect(screen()).not.toContain("Compacting");
});

test("in the executable, a click unfolds a card", async () => {
  const code = Array.from({ length: 9 }, (_, index) => `const n${index} = 0;`).join("\n");
  const ui = await openScreen([{ code }, { text: "Over." }]);
  await ui.say("Go");
  await ui.shows(/4 more lines[\s\S]*Over\./);
  ui.click("4 more lines");
  await ui.shows(/9 const n8/);
  expect(ui.text()).not.toContain("more lines");
});
