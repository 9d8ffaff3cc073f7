import { expect, test } from "bun:test";
import { describeInBrowser } from "#test/support/browser.ts";
import { KEY, lastTold } from "#test/support/model.ts";
import { engineSite } from "./engine-site.ts";
import RELEASED from "./storage-0.1.0.json";

const write = (path, content) => `await tools.write_file(${JSON.stringify({ path, content })});`;

describeInBrowser("the engine in a browser", () => {
  const start = engineSite();

  test("a turn passes the gate, searches and edits, and is there after a reload", async () => {
    const code = `await tools.create_goal({ objective: "Rename", todos: ["Rename"] });
      const found = await tools.grep({ pattern: "old\\\\w+", glob: "*.ts", context: 1 });
      for (const { path } of found) await tools.edit_file({ path, old_string: "oldName", new_string: "newName" });
      return { found, all: await tools.glob({ pattern: "**/*.ts" }) };`;
    const { page, model, call, events } = await start([{ code: write("early.txt", "") }, { code }], {
      guards: { presets: [] },
    });
    const [workspace, session] = await call("open");
    const files = { ".gitignore": "out/\n", "AGENTS.md": "Be brief.", "out/b.ts": "oldName" };
    await call("write", { ...files, "src/a.ts": "// 1\r\nlet oldName;\r\n" });

    expect(await call("turn", "Rename it")).toMatchObject({ status: "ok", text: "Done.", changed: ["src/a.ts"] });
    expect(lastTold(model.requests[1])).toContain("Discipline gate");
    expect((await events("result"))[1].value).toEqual({
      found: [{ path: "src/a.ts", line: 2, text: "let oldName;", before: ["// 1"], after: [] }],
      all: ["src/a.ts"],
    });
    expect(JSON.stringify(model.requests[0])).toContain("Be brief.");

    await page.reload();
    await call("open", workspace, session);
    expect(await call("texts")).toEqual({ ...files, "src/a.ts": "// 1\r\nlet newName;\r\n" });
    expect(await call("backend.listSessions")).toMatchObject([{ id: session, title: "Rename it", messages: 4 }]);
    expect(await events("text")).toEqual([{ type: "text", text: "Done." }]);
    await call("turn", "Thanks");
    const [before, after] = model.requests.slice(-2).map(({ messages }) => messages);
    expect(after.slice(0, before.length)).toEqual(before);
  });

  test("the prompt offers nothing that needs a command or the network", async () => {
    const { model, call } = await start([{ code: "return Object.keys(tools)" }], { guards: { presets: [] } });
    await call("open", "scratch");
    await call("turn", "Hello");
    const [{ content: prompt }] = model.requests[0].messages;
    expect(prompt).toContain("create_goal(a:{objective:string,todos?:string[]})");
    expect(prompt + lastTold(model.requests[1])).not.toMatch(/command|shell|terminal|web_|package_|check/i);
  });

  test("a mistake in types stops a program before its first change", async () => {
    const code = `${write("a.txt", "a")}\nawait tools.read_file({ file: "a.txt" });`;
    const { call, events } = await start([{ code }]);
    await call("open", "scratch");
    await call("turn", "Go");
    expect((await events("result"))[0].error).toMatchObject({ kind: "type", line: 2 });
    expect(await call("texts")).toEqual({});
  });

  test("what one session saves in the memory is told to the next", async () => {
    const { page, model, call } = await start([{ code: 'await tools.memory_set({ key: "indent", value: "tabs" })' }]);
    const [workspace] = await call("open");
    await call("turn", "Remember");
    await page.reload();
    await call("open", workspace);
    await call("turn", "Hello");
    expect(model.requests.at(-1).messages[2].content).toContain('{"indent":"tabs"}');
  });

  test("approvals show a diff, and questions reach the user", async () => {
    const code = `const name = await tools.ask_user({ question: "Which?" }); await tools.write_file({ path: name, content: "x" });`;
    const { page, model, call } = await start([{ code }, { code: write("no.txt", "x") }]);
    const [workspace, session] = await call("open");
    await call("backend.changeSession", session, { approval: "ask" });
    await call("send", "Go");
    await call("backend.answer", session, (await call("next", "question")).id, "yes.txt");
    const approval = await call("next", "approval");
    expect(approval).toMatchObject({ kind: "changes", diffs: [{ path: "yes.txt" }] });
    expect(await call("backend.listSessions")).toMatchObject([{ busy: true, asking: true }]);
    expect(await call("texts")).toEqual({});
    await call("backend.approve", session, approval.id, { answer: "once" });
    const second = await page.evaluate((first) => app.next("approval", 0, ({ id }) => id !== first), approval.id);
    await call("backend.approve", session, second.id, { answer: "no", note: "Not that one" });
    await call("ended");
    expect(await call("texts")).toEqual({ "yes.txt": "x" });
    expect(lastTold(model.requests[2])).toContain("Not that one");

    await page.reload();
    await call("open", workspace, session);
    expect((await call("next", "status", 0)).status.approval).toBe("ask");
  });

  test("the user's policy and Plan mode hold, and the key stays out of requests", async () => {
    const reads = `const paths = [".env", "private/a.txt", "../etc/passwd", "key.txt"];
      const all = await Promise.all(paths.map((path) => tools.read_file({ path }).catch((error) => error.rule)));
      return [...all, await tools.grep({ pattern: "hidden" })];`;
    const policy = "rules:\n  - { id: private, decision: deny, paths: [private/], reason: Mine. }";
    const { model, call, events, set } = await start([{ code: reads }, { code: write("a.txt", "") }], {
      guards: { policy },
    });
    const [, session] = await call("open", "scratch");
    await call("write", { ".env": "hidden", "private/a.txt": "hidden", "key.txt": KEY });
    await call("backend.changeSession", session, { planning: true });
    await call("turn", "Look");
    expect((await events("result"))[0].value).toEqual(["secrets", "private", "workspace-only", KEY, []]);
    expect((await events("call")).at(-1)).toMatchObject({ tool: "write_file", decision: "deny" });
    expect(JSON.stringify(model.requests)).not.toContain(KEY);

    const tried = { tool: "run_shell", args: { command: "cat private/a.txt" } };
    expect((await call("backend.tryPolicy", { policy, call: tried })).verdict.rule).toBe("private");
    expect(await call("engine.checkGuards", { presets: ["standrad"], policy: "" })).toContain('"standard"');
    await set("guards", { policy: "rulez: []" });
    expect((await call("turn", "Again")).error).toContain('Did you mean "rules"');
  });

  test("atomic takes its changes back, and undo and redo work across a reload", async () => {
    const code = `await atomic(async () => { ${write("half/x.txt", "x")} throw 1; }).catch(() => {});
      await tools.move_file({ from: "a.txt", to: "new/b.txt" }); await tools.delete_file({ path: "c.txt" });`;
    const { page, model, call } = await start([{ code }]);
    const [workspace, session] = await call("open");
    await call("write", { "a.txt": "a", "c.txt": "c" });
    await call("turn", "Move");
    expect(await call("texts")).toEqual({ "new/b.txt": "a" });

    await page.reload();
    await call("open", workspace, session);
    await call("write", { "new/b.txt": "mine" });
    expect(await call("backend.undo", session)).toMatchObject({ status: "edited", edited: ["new/b.txt"] });
    const undone = await call("backend.undo", session, true);
    expect(undone).toMatchObject({ status: "done", restored: ["a.txt", "c.txt"], removed: ["new/b.txt"] });
    expect(await call("texts")).toEqual({ "a.txt": "a", "c.txt": "c" });
    expect(await call("backend.undo", session)).toEqual({ status: "nothing" });
    await call("backend.redo", session);
    expect(await call("texts")).toEqual({ "new/b.txt": "mine" });
    await call("turn", "Well?");
    expect(JSON.stringify(model.requests.at(-1))).toContain("The user has undone changes to a.txt");
  });

  test("after a reload, a file that the user saved since the agent read it is not overwritten", async () => {
    const replies = [
      { code: 'await tools.read_file({ path: "a.txt" })' },
      { text: "Read." },
      { code: write("a.txt", "agent") },
    ];
    const { page, call, events } = await start(replies);
    const [workspace, session] = await call("open");
    await call("write", { "a.txt": "old" });
    await call("turn", "Read it");
    await page.reload();
    await call("open", workspace, session);
    await call("write", { "a.txt": "mine" });
    await call("turn", "Write it");
    expect((await events("result")).at(-1).error.message).toContain("changed by someone else since you read it");
    expect(await call("texts")).toEqual({ "a.txt": "mine" });
  });

  test("Plan mode and a waiting message come back after a reload, and opening a session is no use of it", async () => {
    const { page, call } = await start([{ code: "await tools.list_dir(); for (;;);" }]);
    const [workspace, session] = await call("open");
    await call("backend.runCommand", session, "/plan");
    await call("send", "Spin");
    await call("next", "call");
    await call("backend.send", session, { text: "Waiting" });
    await call("close");
    await call("open", workspace);
    const order = (await call("backend.listSessions")).map(({ id }) => id);
    await page.reload();
    await call("open", workspace, session);
    expect((await call("next", "status", 0)).status).toMatchObject({
      planning: true,
      waiting: ["Waiting"],
      busy: false,
    });
    expect((await call("backend.listSessions")).map(({ id }) => id)).toEqual(order);
    expect(order[1]).toBe(session);
  });

  test("a cancel ends an endless program, a limit ends a greedy one, and the next one runs", async () => {
    const greedy = [
      "const f = () => f() + 1; f();",
      "const all = []; for (;;) all.push(new Uint8Array(1e7));",
      'for (;;) console.log("x".repeat(10_000));',
      "return 6 * 7",
    ];
    const endless = { code: "await tools.list_dir(); for (;;);" };
    const { page, call, events } = await start([endless, ...greedy.map((code) => ({ code }))]);
    const [, session] = await call("open", "scratch");
    await call("send", "Spin");
    await call("next", "call");
    await call("backend.send", session, { text: "Waiting" });
    expect(await call("backend.cancel", session)).toEqual([{ text: "Waiting" }]);
    expect((await call("ended")).status).toBe("interrupted");
    await call("turn", "More");
    const results = await page.evaluate(() =>
      app.events.filter(({ ms, changed }) => ms && changed).map(({ error, value }) => error?.message ?? value),
    );
    expect(results).toEqual([
      expect.stringContaining("cancelled"),
      expect.stringContaining("stack overflow"),
      expect.stringContaining("memory limit of 256 MB. Hold less"),
      expect.stringMatching(/print/i),
      42,
    ]);
    expect(await events("notice")).toEqual([]);
  });

  test("an output too long for the model is kept where a program can read it", async () => {
    const reread = (request) => {
      const [path] = /\.agent\/\S+\.txt/.exec(lastTold(request));
      return { code: `return (await tools.read_file({ path: "${path}" })).length` };
    };
    const { call, events } = await start([{ code: 'return "x".repeat(200_000)' }, reread]);
    await call("open");
    await call("turn", "Go");
    expect((await events("result"))[1].value).toBeGreaterThanOrEqual(200_000);
    expect(await call("files.list")).toEqual([]);
  });

  test("a session cut in mid-program is mended, and the model is told what was done", async () => {
    const code = `${write("a.txt", "a")} await tools.ask_user({ question: "Now?" });`;
    const { page, model, call, events } = await start([{ code }]);
    const [workspace, session] = await call("open");
    await call("send", "Go");
    await call("next", "question");
    await page.reload();
    await call("open", workspace, session);
    expect(await events("done")).toMatchObject([{ status: "interrupted" }]);
    expect((await call("turn", "Go on")).status).toBe("ok");
    const report = model.requests.at(-1).messages.find(({ role }) => role === "tool").content;
    expect(report).toMatch(/interrupted while this program ran.*a\.txt/s);
    expect(await call("backend.undo", session)).toMatchObject({ removed: ["a.txt"] });
  });

  test("what version 0.1.0 stored opens whole: files, history, state, memory, undo and redo", async () => {
    const { page, model, call, events } = await start([{ code: "return state.n" }]);
    await page.evaluate(async (files) => {
      for (const [path, text] of Object.entries(files)) {
        const names = path.split("/");
        let folder = await navigator.storage.getDirectory();
        for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
        const file = await (await folder.getFileHandle(names.at(-1), { create: true })).createWritable();
        await file.write(text);
        await file.close();
      }
    }, RELEASED);
    const [workspace] = await call("engine.listWorkspaces");
    const session = "265535c905ae";
    await call("open", workspace.id, session);
    expect(workspace.name).toBe("My workspace");
    expect(await call("backend.listSessions")).toMatchObject([{ id: session, title: "Write the notes.", messages: 6 }]);
    expect((await events("user")).map(({ text }) => text)).toEqual(["Write the notes.", "Add more."]);
    expect((await events("text")).map(({ text }) => text)).toEqual(["Written.", "Added."]);
    expect(await call("texts")).toEqual({ "notes.md": "first words" });

    await call("turn", "Well?");
    expect((await events("result")).at(-1).value).toBe(7);
    expect(JSON.stringify(model.requests[0])).toMatch(/indent.*tabs.*undone changes to more\.md/);
    expect(await call("backend.redo", session)).toMatchObject({ restored: ["more.md"] });
    await call("backend.undo", session);
    expect(await call("backend.undo", session)).toMatchObject({ removed: ["notes.md"] });
  });

  test("a stored workspace is open in one tab at a time", async () => {
    const { page, call } = await start([]);
    const [workspace, session] = await call("open");
    const other = await page.context().newPage();
    await other.goto(page.url());
    const inOther = (method) =>
      other.evaluate(([method, id]) => app.engine[method](id).then(() => "ok", String), [method, workspace]);
    expect(await inOther("openWorkspace")).toContain("open in another tab");
    expect(await inOther("deleteWorkspace")).toContain("open in another tab");
    await call("engine.renameWorkspace", workspace, " Other  name ");
    expect(await call("engine.listWorkspaces")).toMatchObject([{ id: workspace, name: "Other name" }]);
    await call("backend.deleteSession", session);
    expect(await call("backend.listSessions")).toEqual([]);
    await call("close");
    expect(await inOther("deleteWorkspace")).toBe("ok");
    expect(await call("engine.listWorkspaces")).toEqual([]);
  });

  test("a provider without CORS is told to use the relay, which then works", async () => {
    const { page, call, relayed, set } = await start([], { provider: ({ base }) => ({ base }) });
    await call("open", "scratch");
    // The scripted model has no answer to a preflight, so one is refused for it.
    const refusing = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(null, { status: 405 }) });
    const settings = await page.evaluate(() => JSON.parse(localStorage.provider));
    await set("provider", { ...settings, base: `${refusing.url}v1` });
    expect((await call("turn", "Hello")).error).toMatch(/CORS.*turn on the relay/);
    refusing.stop(true);
    await set("provider", { ...settings, useRelay: true });
    expect((await call("turn", "Hello")).status).toBe("ok");
    expect(relayed).toEqual(["relay/own/chat/completions"]);
  });

  test("a missing relay, provider or key is put in the page's terms", async () => {
    const refusal = Response.json({ error: { message: "Bad key" } }, { status: 401 });
    const { page, model, call, set } = await start([refusal], {
      provider: () => ({ wire: "anthropic" }),
      relay: false,
    });
    await call("open", "scratch");
    expect((await call("turn", "Hello")).error).toMatch(/Bad key\. Check the API key[^-]* in Settings\.$/);
    expect(model.headers[0].get("anthropic-dangerous-direct-browser-access")).toBe("true");
    await set("provider", { ...(await page.evaluate(() => JSON.parse(localStorage.provider))), useRelay: true });
    expect((await call("turn", "Hello")).error).toContain("No relay answers");
    await set("provider", undefined);
    expect((await call("turn", "Hello")).error).toContain("Choose a provider");
  });

  test("a full quota refuses a change and loses nothing", async () => {
    const code = `await tools.read_file({ path: "a.txt" }); await tools.write_file({ path: "a.txt", content: "x".repeat(3e6) });`;
    const { page, model, call } = await start([{ code }]);
    const [workspace, session] = await call("open");
    await call("write", { "a.txt": "a" });
    const devtools = await page.context().newCDPSession(page);
    const { origin } = new URL(page.url());
    const limit = (quotaSize) => devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
    await limit(1e6);
    await call("turn", "Grow");
    expect(lastTold(model.requests[1])).toContain("storage for this site is full");

    await limit(1);
    expect((await call("turn", "Unsaved")).error).toContain("storage for this site is full");
    expect(await call("close").catch(String)).toContain("Cannot save the session");
    await limit(undefined);
    await call("close");
    await page.reload();
    await call("open", workspace, session);
    expect(await call("texts")).toEqual({ "a.txt": "a" });
    expect(await page.evaluate(() => app.events.flatMap(({ type, text }) => (type === "user" ? text : [])))).toEqual([
      "Grow",
      "Unsaved",
    ]);
  });

  test("without OPFS, only the scratch workspace opens", async () => {
    const init = "delete StorageManager.prototype.getDirectory";
    const { call } = await start([{ code: write("a.txt", "a") }], { init });
    expect(await call("engine.listWorkspaces")).toEqual([]);
    expect(await call("open").catch(String)).toContain("Use the scratch workspace");
    const [, session] = await call("open", "scratch");
    await call("turn", "Write");
    await call("close");
    await call("open", "scratch", session);
    expect(await call("texts")).toEqual({ "a.txt": "a" });
  });
});
