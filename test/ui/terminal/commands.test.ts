import { describe, expect, test } from "bun:test";
import { PNG } from "#test/support/images.ts";
import { lastTold } from "#test/support/model.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";

const EDIT = { code: `${OPEN}await tools.write_file({ path: "a.txt", content: "after" })` };

async function answer(ui, line, shown) {
  ui.say(line);
  return ui.shows(shown);
}

/** Sends a message and waits for its turn to be over. */
async function turn(ui, message, reply) {
  await answer(ui, message, reply);
  await ui.hides(/Esc/);
}

/** A reply that keeps the turn running until it is released. */
function held(reply) {
  const { promise, resolve } = Promise.withResolvers();
  return { reply: () => promise, release: () => resolve(reply) };
}

describe("finding a command", () => {
  test("a start in any case is enough; a wrong name or argument is explained and never reaches the model", async () => {
    const ui = await openScreen();
    await answer(ui, "/STAT", /Workspace +\//);
    await answer(ui, "/re ", "/re could be /retry, ");
    await answer(ui, "/modell ", "Did you mean /model?");
    await answer(ui, "/xyzzy", "There is no command /xyzzy. /help lists them.");
    await answer(ui, "/effort enormous", "Usage: /effort [low|medium|high|max]");
    await answer(ui, "/undo twice", "Usage: /undo");
    await answer(ui, "/max-steps -1", "Usage: /max-steps [N|off]");
    await answer(ui, "/goal Fix it --check", "Usage: /goal");
    expect(ui.requests).toHaveLength(0);
  });

  test("/st is /status, since /steer needs a text", async () => {
    const ui = await openScreen();
    expect(await answer(ui, "/st ", "Workspace")).not.toContain("could be");
  });

  test.each(["/usr/bin/x crashes", "/tmp is full", "/notes.txt is wrong"])("%p is a message", async (line) => {
    const ui = await openScreen();
    await answer(ui, line, "Done.");
    expect(lastTold(ui.requests[0])).toContain(line);
  });

  test("/help and /keys are pages, in Chinese too", async () => {
    const ui = await openScreen([], { env: { LANG: "zh_CN.UTF-8" }, rows: 50 });
    await answer(ui, "/help", /\/status +查看会话/);
    ui.type("q");
    await ui.hides("查看会话");
    expect(await answer(ui, "/keys", "[new_session]")).toContain("按键");
  });
});

describe("during a turn", () => {
  test("some commands work and others say to wait; /steer comes before /queue", async () => {
    const first = held({ code: "return 1" });
    const ui = await openScreen([first.reply, { text: "Steered." }, { text: "Dequeued." }]);
    ui.say("Go");
    await until(() => ui.requests.length === 1);
    await answer(ui, "/new", "/new cannot run during a turn");
    await answer(ui, "/max-steps 7", "at most 7");
    await answer(ui, "/queue afterwards", "Queued until");
    await answer(ui, "/steer go left", "at its next step");
    first.release();
    await ui.shows("Dequeued.");
    expect(JSON.stringify(ui.requests[1].messages)).toContain("go left");
    expect(JSON.stringify(ui.requests[1].messages)).not.toContain("afterwards");
    expect(lastTold(ui.requests[2])).toContain("afterwards");
  });

  test("/exit waits for the turn, and /quit does not", async () => {
    const [last, never] = [held({ text: "Over." }), held({})];
    const [patient, hasty] = await Promise.all([openScreen([last.reply]), openScreen([never.reply])]);
    for (const ui of [patient, hasty]) ui.say("Go");
    await until(() => patient.requests.length + hasty.requests.length === 2);
    hasty.say("/quit");
    expect(await hasty.exited).toBe(0);
    await answer(patient, "/exit", "Leaving when this turn ends");
    last.release();
    expect(await patient.exited).toBe(0);
  });
});

describe("the goal", () => {
  test("/goal starts the work, and its check proves it", async () => {
    const ui = await openScreen([EDIT, { text: "Written." }]);
    await answer(ui, "/goal", "There is no goal");
    await turn(ui, `/goal Write a.txt --check "test -f a.txt"`, /proven(?! once)/i);
    expect(await answer(ui, "/goal", /State +proven/)).toMatch(/Check +test -f a\.txt \(yours\)/);
  });

  test("the check is run even when the model changes nothing, and may have a --check of its own", async () => {
    const ui = await openScreen();
    await turn(ui, "/goal Look --check echo --check", /proven(?! once)/i);
    expect(await answer(ui, "/goal", /State +proven/)).toMatch(/Check +echo --check/);
  });

  test("it is paused, resumed and cleared", async () => {
    const ui = await openScreen([held({}).reply]);
    await answer(ui, "/goal Tidy up", "The goal is set");
    await until(() => ui.requests.length === 1);
    ui.type(KEYS.escape);
    await ui.hides(/Esc/);
    await answer(ui, "/goal pause", "The goal is paused");
    await answer(ui, "/goal", /State +paused/);
    await answer(ui, "/goal resume", "active again");
    await answer(ui, "/goal clear", "The goal is cleared");
    await answer(ui, "/goal", "There is no goal");
    expect(ui.requests).toHaveLength(1);
  });
});

describe("files", () => {
  test("/undo and /redo go back and forth, and ask before losing an edit", async () => {
    const ui = await openScreen([EDIT, { text: "Changed." }], { files: { "a.txt": "before" } });
    await turn(ui, "Go", "Changed.");
    await answer(ui, "/undo", "restored a.txt");
    expect(ui.read("a.txt")).toBe("before");
    await answer(ui, "/redo", 'Redid "Go"');
    ui.write({ "a.txt": "mine" });
    await answer(ui, "/undo", "Edited since that turn: a.txt");
    ui.type("n");
    await ui.shows("Nothing was changed");
    expect(ui.read("a.txt")).toBe("mine");
    await answer(ui, "/undo", "Edited since that turn: a.txt");
    ui.type("y");
    await until(() => ui.read("a.txt") === "before");
  });

  test("/diff git shows what changed since the last commit", async () => {
    const place = product({ "a.txt": "before\n" });
    const commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first";
    Bun.spawnSync(["sh", "-c", commit], { cwd: place.root, env: place.env });
    const ui = await openScreen([], { place });
    await answer(ui, "/diff git", "Nothing was changed");
    ui.write({ "a.txt": "after\n" });
    expect(await answer(ui, "/diff git a.txt", /\+ ?after/)).toMatch(/- ?before/);
  });

  test("/image attaches to the next message, and /init asks for AGENTS.md", async () => {
    const ui = await openScreen([{ text: "Seen." }], { files: { "my shot.png": PNG } });
    ui.say('/image "my shot.png"');
    await turn(ui, "Look", "Seen.");
    expect(JSON.stringify(ui.requests[0])).toContain(PNG.toString("base64"));
    await answer(ui, "/init", "Done.");
    expect(lastTold(ui.requests[1])).toContain("AGENTS.md");
  });
});

describe("sessions", () => {
  test("one is named, left, picked again, and deleted only after a yes", async () => {
    const ui = await openScreen([{ text: "First answer." }]);
    await turn(ui, "Hello", "First answer.");
    await answer(ui, "/rename 修复 parser", 'Renamed to "修复 parser"');
    await answer(ui, "/new", "This is a new session");
    await ui.hides("First answer.");
    await answer(ui, "/session", /修复 parser.*2 messages/);
    await answer(ui, "parser", "First answer.");
    await answer(ui, "/delete nope", 'No session\'s id starts with "nope"');
    await answer(ui, "/delete", "for good?");
    ui.type("n");
    await ui.shows("Nothing was deleted");
    await answer(ui, "/delete", "for good?");
    ui.type("y");
    await ui.shows("Deleted the session");
    expect((await ui.cli(["sessions"])).stdout).not.toContain("parser");
  });

  test("/retry drops the last reply, and /fork the later turns", async () => {
    const ui = await openScreen([{ text: "Alpha." }, { text: "Beta." }, { text: "Gamma." }]);
    await turn(ui, "One", "Alpha.");
    await turn(ui, "Two", "Beta.");
    await turn(ui, "/retry", "Gamma.");
    expect(JSON.stringify(ui.requests[2])).not.toContain("Beta.");
    await answer(ui, "/fork", "Fork after which turn?");
    ui.type(KEYS.down, KEYS.enter);
    await ui.shows("a copy up to turn 1");
    await answer(ui, "Three", "Done.");
    expect(JSON.stringify(ui.requests[3])).toContain("Alpha.");
    expect(JSON.stringify(ui.requests[3])).not.toContain("Gamma.");
  });

  test("/export overwrites only after a yes, and /copy uses OSC 52", async () => {
    const ui = await openScreen([{ text: "The answer." }], { files: { "log.md": "mine" } });
    await answer(ui, "/copy", "no answer to copy");
    await turn(ui, "Hello", "The answer.");
    await answer(ui, "/export log.md", "Overwrite it?");
    ui.type("n");
    await ui.shows("Nothing was written");
    expect(ui.read("log.md")).toBe("mine");
    await answer(ui, "/export log.md", "Overwrite it?");
    ui.type("y");
    await ui.shows("Exported to log.md");
    expect(ui.read("log.md")).toContain("The answer.");
    await answer(ui, "/copy", "Copied");
    expect(ui.raw()).toContain(`]52;c;${btoa("The answer.")}`);
  });
});

describe("guards", () => {
  test("/why names the rule, its place and the cure; /policy lists it", async () => {
    const place = product();
    place.policy("rules:\n  - { id: keep-a, decision: deny, paths: [a.txt], reason: It is precious. }\n");
    const secret = { code: 'await tools.read_file({ path: ".env" })' };
    const ui = await openScreen([EDIT, { text: "Refused." }, secret], { place, cols: 119, rows: 50 });
    await answer(ui, "/why", "Nothing has been refused");
    await turn(ui, "Go", "Refused.");
    expect(await answer(ui, "/why", "Rule: keep-a")).toMatch(/To permit it: Change the rule at .*policy\.yaml:2/);
    await turn(ui, "Again", "Done.");
    await answer(ui, "/why", "It is a default");
    await answer(ui, "/policy", /deny +keep-a/);
  });

  test("/preset and /tools change what the model can do", async () => {
    const ui = await openScreen([EDIT]);
    await answer(ui, "/preset", "allowlist");
    await answer(ui, "readonly", "The preset is readonly");
    await answer(ui, "/tools off run_shell", /Off: .*run_shell/);
    await turn(ui, "Go", "Done.");
    expect(ui.exists("a.txt")).toBe(false);
    expect(JSON.stringify(ui.requests[0])).not.toContain("run_shell(");
    await answer(ui, "/why", "Choose another preset");
  });

  test("/why knows a refusal by Plan mode from one by a preset", async () => {
    const ui = await openScreen([EDIT]);
    ui.type(KEYS.tab);
    await turn(ui, "Go", "Done.");
    expect(await answer(ui, "/why", "To permit it")).toContain("/plan off");
  });

  test("/yolo goes back to the mode before it", async () => {
    const ui = await openScreen([], { flags: ["-A", "ask"] });
    await answer(ui, "/yolo", "Turn on yolo?");
    ui.type("y");
    await ui.shows("Approval is yolo");
    await answer(ui, "/yolo", "Approval is ask");
    await answer(ui, "/approval auto", "Approval is auto");
    expect(await answer(ui, "/sandbox", "Not covered")).toContain("In force");
  });

  test("/permissions lists the saved answers and forgets them", async () => {
    const saved = JSON.stringify({ version: 1, allow: [{ command: "make" }] });
    const ui = await openScreen([], { files: { ".agent/permissions.json": saved } });
    await answer(ui, "/permissions", "`make` (not trusted");
    await answer(ui, "/permissions reset", "forgotten");
    expect(ui.exists(".agent/permissions.json")).toBe(false);
  });
});

test("/compact puts a summary in the history's place", async () => {
  const ui = await openScreen([{ text: `${"Long. ".repeat(900)}End.` }, { text: "Short." }, { text: "A summary." }]);
  await answer(ui, "/compact", "Nothing was compacted");
  await turn(ui, "One", "End.");
  await turn(ui, "Two", "Short.");
  await answer(ui, "/compact", "Compacted");
  await answer(ui, "Three", "Done.");
  expect(JSON.stringify(ui.requests[3])).toContain("A summary.");
});

test("the view's switches say where they stand", async () => {
  const ui = await openScreen([{ reasoning: "Deep musing", text: "Said." }]);
  await turn(ui, "Go", "Said.");
  expect(await answer(ui, "/thinking on", "Thoughts are shown")).toContain("Deep musing");
  await answer(ui, "/details", "Programs are shown in full");
  await answer(ui, "/mouse", "The mouse is off");
  await answer(ui, "/sidebar off", "The sidebar is off");
  await answer(ui, "/todo", "There are no todos");
});

test("a sentence that only begins like a command goes back to the editor", async () => {
  const ui = await openScreen();
  await answer(ui, "/status answers 500", "put /queue before it");
  ui.type(KEYS.ctrl("a"));
  await answer(ui, "/queue ", "Done.");
  expect(ui.requests.map(lastTold)).toEqual(["/status answers 500"]);
});
