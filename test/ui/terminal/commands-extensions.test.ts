import { describe, expect, test } from "bun:test";
import { lastTold } from "#test/support/model.ts";
import { OPEN, until } from "#test/support/product.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";
import { call, program, result, transcriptOf } from "#test/support/transcript.ts";

const CHINESE = { LANG: "zh_CN.UTF-8" };
const SKILL = { ".agent/skills/release/SKILL.md": "---\ndescription: Cuts a release\n---\nTag it in purple." };
const MEMORY_SERVER = Bun.resolveSync("@modelcontextprotocol/server-memory/dist/index.js", import.meta.dir);

async function answer(ui, line, shown) {
  ui.say(line);
  return ui.shows(shown);
}

/** An approval ignores keys at first. Tab, which opens its note field, shows when that time is over. */
async function untilApprovalTakesKeys(ui) {
  await until(() => {
    ui.type(KEYS.tab);
    return ui.text().includes("refuse with this note");
  });
  ui.type(KEYS.escape);
  await ui.shows("Yes, once");
}

describe("skills", () => {
  test("Ctrl+X k browses them, and reload finds a new one for the next request", async () => {
    const ui = await openScreen([], { files: SKILL });
    ui.type(`${KEYS.ctrl("x")}k`);
    await ui.shows(/release +Cuts a release/);
    ui.type(KEYS.enter);
    await ui.shows("Tag it in purple.");
    ui.type("q");
    await ui.hides("purple");
    await answer(ui, "Hello", "Done.");
    await ui.hides(/Esc/);
    ui.write({ ".claude/skills/lint/SKILL.md": "Lints it all." });
    await answer(ui, "/skills reload", /lint +Lints it all/);
    ui.say("Again");
    expect(JSON.stringify(await until(() => ui.requests[1]))).toContain("lint: Lints it all.");
  });

  test("/skill starts a turn with the task, and a wrong name starts none", async () => {
    const ui = await openScreen([], { files: SKILL });
    await answer(ui, "/skill relase now", "Did you mean release?");
    await answer(ui, "/skill Release ship 2.1", "Done.");
    expect(ui.requests.map(lastTold)).toEqual(['Read tools.skill({ name: "release" }) and follow it.\nship 2.1']);
  });

  test("Tab completes a skill's name", async () => {
    const ui = await openScreen([], { files: SKILL });
    ui.type("/skill rel", KEYS.tab);
    expect(await ui.shows("/skill release")).toContain("Build");
  });

  test("the minimal set loads none, even on reload", async () => {
    const ui = await openScreen([], { files: SKILL, flags: ["--tools", "minimal"], env: CHINESE });
    expect(await answer(ui, "/skills reload", "minimal 工具集不加载扩展")).not.toContain("release");
  });
});

describe("plugins and servers", () => {
  const shout = { name: "shout", description: "Loud.", command: ["tr", "a-z", "A-Z"], perm: "read" };

  test("trust shows what would run, and takes effect at once, as untrust does", async () => {
    const files = { ".agent/plugins/loud/plugin.json": JSON.stringify({ tools: [shout] }) };
    const attempt = { code: `return await (tools as any).shout({ word: "hello" })` };
    const ui = await openScreen([attempt, { text: "First over." }, attempt, { text: "Second over." }], {
      files,
      rows: 50,
    });
    const runs = async (message) => {
      await answer(ui, message, `${message} over.`);
      await ui.hides(/Esc/);
      return lastTold(ui.requests.at(-1)).includes("HELLO");
    };
    ui.type(`${KEYS.ctrl("x")}g`);
    await ui.shows(/loud +not trusted/);
    await answer(ui, "/plugins trust", /Trust these files[\s\S]*tr a-z A-Z/);
    ui.type(KEYS.escape);
    await ui.shows("Nothing was trusted.");
    expect(ui.exists("../config/trust.json")).toBe(false);
    await answer(ui, "/plugins trust", /Trust these files\?[\s\S]*y yes/);
    ui.type("y");
    await ui.shows("Trusted as they stand.");
    expect(await runs("First")).toBe(true);
    await answer(ui, "/plugins untrust", "This workspace is not trusted.");
    expect(await runs("Second")).toBe(false);
  });

  test("/mcp and the sidebar show which servers are connected, and why one is not", async () => {
    const mcpServers = {
      notes: { command: process.execPath, args: [MEMORY_SERVER] },
      gone: { command: "no-such-program" },
    };
    const ui = await openScreen([], { files: { "../config/mcp.json": JSON.stringify({ mcpServers }) }, cols: 140 });
    await ui.shows("MCP 1/2 connected · 1 failed");
    expect(await answer(ui, "/mcp ", /notes +connected · \d+ tools/)).toMatch(/gone +failed[\s\S]*no-such-program/);
    ui.write({ "../config/mcp.json": "{}" });
    await answer(ui, "/mcp reload", "There are no MCP servers.");
    await ui.hides("MCP 1/2");
  });

  test("a reload is refused during a turn, which may be using them", async () => {
    const ui = await openScreen([() => new Promise(() => {})]);
    await answer(ui, "Work", /Esc/);
    expect(await answer(ui, "/mcp reload", "cannot be done during a turn")).not.toContain("no MCP servers");
  });
});

describe("subagents", () => {
  const subagent = (id, status) => ({ type: "subagent", id, agent: "explore", description: `part ${id}`, status });
  const did = (id, event) => ({ type: "subagent_event", id, agent: "explore", event });

  test("an approval and the card name the role, and /agents keeps the transcript", async () => {
    const replies = [
      { code: `${OPEN}return await tools.task({ description: "Add a file", prompt: "Write it down" })` },
      { code: `await tools.write_file({ path: "a.txt", content: "x" })` },
      { text: "It is written." },
      { text: "All over." },
    ];
    const ui = await openScreen(replies, { flags: ["--approval", "ask"], rows: 50 });
    await answer(ui, "Go", "[general] Write these changes?");
    await untilApprovalTakesKeys(ui);
    ui.type("y");
    await ui.shows("All over.");
    await ui.shows(/✓ \[general\] Add a file +\d calls?/);
    ui.type(`${KEYS.ctrl("x")}a`);
    expect(await ui.shows(/#1 general +done · Add a file/)).toMatch(/explore +role/);
    ui.type(KEYS.enter);
    await ui.shows(/› Write it down[\s\S]*✓ write_file a.txt[\s\S]*It is written/);
  });

  test("a running one shows its calls and not its words; an ended one keeps them for the unfolded card", () => {
    const refusal = call("write_file", { path: "a.txt" }, { decision: "deny", ok: false, rule: "readonly" });
    const { show, screen, transcript } = transcriptOf([program(), subagent(1, "running"), did(1, refusal)], CHINESE);
    show(did(1, { type: "text", text: "musing" }), did(1, result()));
    expect(screen()).toMatch(/\[explore\] part 1 +1 次调用 · 1 次被拒绝.*\n │ {3}⊘ write_file a.txt[\s\S]*运行中/);
    show(result());
    expect(screen()).toContain("已停止");
    expect(screen()).not.toMatch(/musing|a.txt/);
    transcript.toggleLast("output");
    expect(screen()).toContain("a.txt");
  });

  test("a program that maps over a long list takes bounded room", () => {
    const events = Array.from({ length: 100 }, (_, id) => [subagent(id, "running"), subagent(id, "ok")]).flat();
    const shown = transcriptOf([program(), ...events]).screen();
    expect(shown).toContain("92 more subagents have ended");
    expect(shown.split("\n").length).toBeLessThan(16);
  });
});
