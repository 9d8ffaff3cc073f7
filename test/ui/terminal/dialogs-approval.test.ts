import { afterEach, expect, test } from "bun:test";
import { KEY, openDialogs, paste } from "#test/support/dialogs.ts";

let ui: ReturnType<typeof openDialogs>;
afterEach(() => ui.close());

const always = { tool: [{ tool: "run_shell" }], prefix: [{ command: "git push" }] };

function approve(request = {}, signal = new AbortController().signal) {
  const usual = { tool: "run_shell", args: { command: "git push origin" }, reasons: ["It pushes."], always };
  return ui.dialogs.approver.approve({ kind: "call", ...usual, ...request }, signal);
}

function review(files, lines) {
  const diffs = Array.from({ length: files }, (_, file) => ({
    path: `src/file${file}.ts`,
    kind: "modify",
    patch: `@@ -1 +1 @@\n-old ${file}\n${Array.from({ length: lines }, (_, line) => `+new ${file}.${line}\n`).join("")}`,
    added: lines,
    removed: 1,
  }));
  return approve({ kind: "changes", diffs, always: { tool: [{ tool: "write_file" }] } });
}

test("an approval rings, and shows the command, the reason and what each always would save", async () => {
  ui = openDialogs();
  approve({ args: { timeout: 5, command: "git push origin" } });
  const screen = await ui.screen();
  for (const text of ["$ git push origin", "timeout: 5", "It pushes.", "a Always allow the tool run_shell"])
    expect(screen).toContain(text);
  expect(screen).toContain("p Always allow `git push`");
  expect(ui.bells).toEqual(["Allow run_shell?"]);
});

test.each([
  ["y", "once"],
  ["Y", "once"],
  ["\x1b[121u", "once"],
  ["a", "tool"],
  ["p", "prefix"],
  ["n", "no"],
  [KEY.esc, "no"],
])("%j half a second after the prompt answers %s", async (key, answer) => {
  ui = openDialogs();
  const approval = approve();
  ui.choose(key);
  expect(await approval).toEqual({ answer } as never);
  expect(ui.dialogs.isOpen).toBe(false);
  expect(ui.editor.getValue()).toBe("");
});

test("an always that is not offered is neither shown nor taken, and Enter is no answer", async () => {
  ui = openDialogs();
  approve({ always: {} });
  for (const key of ["a", "p", KEY.enter]) ui.choose(key);
  expect(await ui.screen()).not.toContain("Always");
  expect(ui.dialogs.isOpen).toBe(true);
});

test("Tab refuses with a note, and Esc leaves the note without answering", async () => {
  ui = openDialogs();
  const approval = approve();
  ui.choose(KEY.tab);
  ui.press(KEY.esc, KEY.tab);
  ui.type("any 分支 but main");
  ui.press(KEY.enter);
  expect(await approval).toEqual({ answer: "no", note: "any 分支 but main" });
});

test.each([0, 80, 300, 600])("a sentence typed through the prompt, a key each %i ms, reaches the editor", (gap) => {
  ui = openDialogs();
  ui.type("and ", gap);
  approve();
  ui.wait(0);
  ui.type("any pay you plan is fine", gap);
  ui.wait(2000);
  expect(ui.dialogs.isOpen).toBe(true);
  expect(ui.editor.getValue()).toBe("and any pay you plan is fine");
});

test("a pause for thought does not turn the next word into an answer", async () => {
  ui = openDialogs();
  ui.type("wait ");
  approve();
  ui.wait(1500);
  ui.type("and", 250);
  expect(ui.dialogs.isOpen).toBe(true);
  expect(ui.editor.getValue()).toBe("wait and");
  expect(await ui.screen()).toContain("Your typing is kept");
});

test("keys that come with the prompt do not answer it, and a deliberate one then does", async () => {
  ui = openDialogs();
  const approval = approve();
  ui.press("y", KEY.enter, KEY.esc);
  ui.choose("n");
  ui.wait(600);
  expect(await approval).toEqual({ answer: "no" });
  expect(ui.editor.getValue()).toBe("y");
});

test("a paste never answers, bracketed or not", () => {
  ui = openDialogs();
  approve();
  ui.choose(paste("y"));
  ui.wait(5000);
  ui.type("yes");
  ui.wait(5000);
  expect(ui.dialogs.isOpen).toBe(true);
  expect(ui.editor.getValue()).toBe("yyes");
});

test("a key pressed twice does not answer the next prompt as well", async () => {
  ui = openDialogs();
  const first = approve();
  approve({ args: { command: "second" } });
  ui.choose("y");
  ui.press("y");
  ui.wait(1000);
  expect(await first).toEqual({ answer: "once" });
  expect(await ui.screen()).toContain("$ second");
});

test("nothing in a command is hidden by controls, blank lines or spaces", async () => {
  ui = openDialogs();
  approve({ args: { command: `ls\r\x1b[2K\x1b]2;x\x07\u200b${"\n".repeat(200)}one${" ".repeat(900)}two` } });
  const screen = await ui.screen();
  for (const text of ["ls^M^[[2K^[]2;x^G\\u{200b}", "[199 blank lines]", "one [900 spaces] two"])
    expect(screen).toContain(text);
});

test("a command and a reason with vast stretches of nothing are still shown", async () => {
  ui = openDialogs();
  const command = `one${" ".repeat(300_000)}two${"\n".repeat(300_000)}three`;
  approve({ args: { command }, reasons: [command] });
  expect(await ui.screen()).toContain("> three");
});

test("a long command says that there is more, and scrolls to its end", async () => {
  ui = openDialogs({ cols: 60, rows: 15 });
  approve({ args: { command: `${"echo 你好; ".repeat(300)}LAST` } });
  expect(await ui.screen()).toMatch(/\d+ more lines/);
  ui.choose(KEY.end);
  expect(await ui.screen()).toContain("LAST");
  expect(await ui.screen()).not.toContain("more lines");
});

test("a rerun with many reasons fits a small screen, and what was cut can be scrolled to", async () => {
  ui = openDialogs();
  const reasons = Array.from({ length: 9 }, (_, index) => `Reason ${index} ${"goes on ".repeat(9)}`);
  approve({ kind: "rerun", reasons });
  ui.resize(60, 15);
  const screen = await ui.screen();
  for (const text of ["outside the sandbox?", "whatever you can", "$ git push", "scroll for all", "Esc refuse"])
    expect(screen).toContain(text);
  ui.choose(KEY.end);
  expect(await ui.screen()).toContain("Reason 8");
});

test("changes are one diff, to move through by line, page, file, click and name", async () => {
  ui = openDialogs({ cols: 100, rows: 40 });
  review(3000, 40);
  expect(await ui.screen()).toMatch(/3000 files \+120000 -3000.*src\/file1\.ts +\+40 -1.*-old 0.*\+new 0\.0/s);
  ui.choose(KEY.right);
  expect(await ui.screen()).toMatch(/file 2 of 3000.*-old 1/s);
  ui.press(KEY.up);
  expect(await ui.screen()).toMatch(/file 1 of 3000.*new 0\.39/s);
  await ui.click("src/file3.ts");
  ui.press(KEY.pageDown);
  expect(await ui.screen()).toContain("new 3.20");
  ui.choose("f");
  ui.type("file2718");
  ui.press(KEY.enter);
  expect(await ui.screen()).toContain("-old 2718");
  ui.press(KEY.end);
  expect(await ui.screen()).toContain("new 2999.39");
});

test("an abort closes the prompt, rejects, and gives the keyboard back", async () => {
  ui = openDialogs();
  const controller = new AbortController();
  const approval = approve({}, controller.signal);
  controller.abort(new Error("cancelled"));
  await expect(approval).rejects.toThrow("cancelled");
  await expect(approve({}, controller.signal)).rejects.toThrow("cancelled");
  ui.type("hi");
  expect(ui.editor.getValue()).toBe("hi");
  expect(await ui.screen()).not.toContain("git push");
});

test("an approval over an open picker loses neither, nor what is typed for the picker", async () => {
  ui = openDialogs();
  const picked = ui.dialogs.pick(
    "Fruit",
    ["pear", "papaya"].map((label) => ({ label, value: label })),
  );
  ui.type("p");
  const approval = approve();
  ui.type("apay", 100);
  ui.wait(3000);
  ui.choose("y");
  expect(await approval).toEqual({ answer: "once" });
  ui.press(KEY.enter);
  expect(await picked).toBe("papaya");
});

test("CST_ASCII and NO_COLOR leave plain characters and no colour", async () => {
  ui = openDialogs({ env: { CST_ASCII: "1", NO_COLOR: "1" } });
  review(30, 3);
  expect(await ui.screen()).toMatch(/^[\n -~]+$/);
  expect(ui.written()).not.toContain("38;5");
});

test("it speaks Chinese", async () => {
  ui = openDialogs({ cols: 60, rows: 15, env: { LANG: "zh_CN.UTF-8" } });
  approve();
  expect(await ui.screen()).toMatch(/允许 run_shell？.*拒绝并说明.*始终允许运行 `git push`/s);
});
