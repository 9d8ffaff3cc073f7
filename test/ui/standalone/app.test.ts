import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { readFileSync } from "node:fs";
import { unzipSync, zipSync } from "fflate";
import { describeInBrowser, launchBrowser } from "#test/support/browser.ts";
import { chatStream, KEY, lastTold } from "#test/support/model.ts";
import { model, OPEN, until } from "#test/support/product.ts";
import { scratch } from "#test/support/scratch.ts";
import { hands, hostApp, listener, serveApp, visit } from "./app.ts";

setDefaultTimeout(120_000);

const writing = (path, content) => ({ code: `${OPEN}await tools.write_file(${JSON.stringify({ path, content })});` });
const zipFile = (files) => ({ name: "project.zip", mimeType: "application/zip", buffer: Buffer.from(zipSync(files)) });
const keptOffline = (page) => page.evaluate(() => navigator.serviceWorker.ready.then(() => true));

/** A scripted model that pages may call. */
function openModel(replies) {
  const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, content-type" };
  const { origin, heard } = listener(({ method }) => {
    const reply = method === "POST" ? chatStream(replies.shift() ?? { text: "Done." }, `call_${heard.length}`) : "";
    return new Response(reply, { headers: cors });
  });
  return { base: `${origin}/v1`, heard };
}

async function downloaded({ page, button }, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

describeInBrowser("the standalone app", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  test("slash commands run in the browser", async () => {
    const scripted = openModel([writing("notes.md", "first words"), { text: "Written." }]);
    const { page, button, useProvider, say, sees, faults } = await visit(browser, hostApp().url);
    await useProvider("local", scripted.base);
    await say("Write the notes.");
    await sees("Written.");
    await button("Send").waitFor();
    await page.getByRole("textbox", { name: "Message" }).fill("/");
    await page.getByRole("option", { name: /^\/undo/ }).click();
    await sees("removed notes.md");
    await say("/status");
    await page.getByRole("region", { name: "Command result" }).getByText("Approval").waitFor();
    await say("/fork");
    await sees("/fork cannot be used here");
    expect(faults).toEqual([]);
  });

  test("a card keeps its diff over a reload, and /diff, /rewind and /review work with no server", async () => {
    const steps = [
      writing("a.md", "heron\n"),
      writing("b.md", "egret\n"),
      { text: "Written." },
      { text: "No findings." },
    ];
    const { page, button, useProvider, say, sees, faults } = await visit(browser, hostApp().url);
    const result = page.getByRole("region", { name: "Command result" });
    await useProvider("local", openModel(steps).base);
    await say("Write the notes.");
    await sees("Written.");
    await button("Send").waitFor();
    await page.reload();
    await page.locator(".card ins", { hasText: "egret" }).waitFor();
    await say("/rewind 3 files");
    await sees("removed b.md");
    await say("/diff session");
    await result.locator("ins").first().waitFor();
    expect(await result.locator("ins").allTextContents()).toEqual(["heron"]);
    await say("/review");
    await sees("No findings.");
    expect(faults).toEqual([]);
  });

  test("from a folder of a static host: a turn, a reload, and a turn after an offline start", async () => {
    const host = hostApp();
    const reading = { code: 'return (await tools.read_file({ path: "notes.md" }));' };
    const scripted = openModel([writing("notes.md", "first words"), { text: "Written." }]);
    const { page, useProvider, say, sees, open, faults } = await visit(browser, host.url);
    await useProvider("local", scripted.base);
    await say("Write the notes.");
    await sees("Written.");
    expect(scripted.heard.at(-1).headers.get("authorization")).toBe(`Bearer ${KEY}`);

    await page.reload();
    await sees("Written.");
    expect(await (await open("notes.md")).inputValue()).toBe("first words");

    await keptOffline(page);
    await host.stop();
    await page.reload();
    await sees("Write the notes.");
    const later = openModel([reading, { text: "Read offline." }]);
    await useProvider("later", later.base);
    await say("Read them.");
    await sees("Read offline.");
    expect(later.heard.map(({ body }) => body).join()).toContain("first words");

    const cached = await page.evaluate(async () => {
      const requests = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
      return requests.flat().map(({ url }) => url);
    });
    expect(cached.filter((url) => !url.startsWith(host.url) || url.includes("relay"))).toEqual([]);
    expect(faults).toEqual([]);
  });

  test("a provider without CORS is reached through the relay, under the workspace's policy", async () => {
    const scripted = model([writing("LICENSE", "none"), { text: "Refused." }]);
    const { url } = await serveApp({ mine: { base: scripted.base } });
    const { page, button, useProvider, say, sees, faults } = await visit(browser, url);
    await page.getByRole("option", { name: "mine" }).waitFor({ state: "attached" });
    await useProvider("unlisted", scripted.base, ["through the relay"]);
    await sees("The relay has no unlisted");
    await useProvider("mine", scripted.base, ["through the relay"]);

    const guards = page.getByRole("form", { name: "Guards" });
    const policy = guards.getByLabel("Your policy");
    await policy.fill("rules: [{ id: a, decision: maybe }]");
    await button("Save", guards).click();
    expect(await guards.getByRole("alert").textContent()).toContain("decision");
    await policy.fill(await policy.getAttribute("placeholder"));
    await button("Save", guards).click();

    await say("Change the licence.");
    await sees("Refused.");
    expect(lastTold(scripted.requests[1])).toContain("The licence is not to change.");
    expect([scripted.headers[0].get("authorization"), faults]).toEqual([`Bearer ${KEY}`, []]);
  });

  test("a key goes with its tab unless it is remembered, and unreadable guards stop a turn", async () => {
    const scripted = openModel([]);
    const { page, button, useProvider, say, sees, show } = await visit(browser, hostApp().url);
    const lasting = () => page.evaluate(() => JSON.stringify(localStorage));
    await useProvider("local", scripted.base);
    expect(await lasting()).not.toContain(KEY);
    await useProvider("local", scripted.base, ["Remember the key"]);
    expect(await lasting()).toContain(KEY);
    await button("Forget the key").click();
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(KEY);

    await page.evaluate(() => {
      const { value: id } = JSON.parse(localStorage.getItem("cst-ptc.app.workspace"));
      localStorage.setItem(`cst-ptc.app.guards.${id}`, '{"version":2}');
    });
    await say("Go.");
    await sees("from a newer version");
    await show("Settings");
    expect([await lasting(), scripted.heard]).toEqual([expect.stringContaining('version\\":2'), []]);
  });

  test("a folder and a ZIP go in, an edit keeps the file's line ends, and a ZIP comes out", async () => {
    const folder = scratch({ "a.txt": "\ufeffone\r\ntwo\r\n", "src/b.ts": "b", ".git/HEAD": "" });
    const app = await visit(browser, hostApp().url);
    const { page, button, pick, sees, choose, open } = app;
    await pick("Import folder", folder.root);
    await sees("Imported 2 files from ws. Left out: .git.");
    await pick("Import ZIP", zipFile({ "../escape.txt": Buffer.from("x") }));
    await sees("Nothing was imported from project.zip");
    await pick("Import ZIP", zipFile({ "p/a.txt": Buffer.from("other"), "p/old/c.txt": Buffer.from("c") }));
    await choose("Keep those here");
    await button("Delete old").click();
    await choose("Delete");

    await (await open("a.txt")).fill("one\nthree\n");
    await page.keyboard.press("Control+s");
    await page.getByText("unsaved").waitFor({ state: "detached" });
    await button("New file").click();
    await page.getByLabel("Path").fill("a.txt");
    await button("Create").click();
    await sees("a.txt is there already");
    await page.getByLabel("Path").fill("docs/<b>new.md");
    await button("Create").click();
    await page.getByLabel("Text of docs/<b>new.md").waitFor();

    const { name, bytes } = await downloaded(app, "Download ZIP");
    const texts = Object.entries(unzipSync(bytes)).map(([path, content]) => [path, Buffer.from(content).toString()]);
    expect([name, Object.fromEntries(texts), app.faults]).toEqual([
      "My workspace.zip",
      {
        "My workspace/a.txt": "\ufeffone\r\nthree\r\n",
        "My workspace/docs/<b>new.md": "",
        "My workspace/src/b.ts": "b",
      },
      [],
    ]);
  });

  test("saving over the agent's change asks first, and shows that change", async () => {
    const change = `${OPEN}await tools.read_file({ path: "a.txt" });
      await tools.write_file({ path: "a.txt", content: "the agent's\\n" });`;
    const removal = `await tools.todo_write({ todos: [{ content: "Delete", status: "in_progress" }] });
      await tools.delete_file({ path: "a.txt" });`;
    const replies = [{ code: change }, { text: "Changed." }];
    const scripted = openModel(replies);
    const app = await visit(browser, hostApp().url);
    const { page, button, useProvider, pick, open, say, sees, choose } = app;
    await useProvider("local", scripted.base);
    await pick("Import ZIP", zipFile({ "a.txt": Buffer.from("first\n") }));
    await (await open("a.txt")).fill("mine\n");
    await say("Change it.");
    await sees("Changed.");
    await button("Send").waitFor();

    expect(await (await open("a.txt")).inputValue()).toBe("mine\n");
    await sees("has changed since you began");
    await button("Save").click();
    await sees("+the agent's");
    await choose("Cancel");
    await button("Save").click();
    await choose("Discard mine");
    await until(async () => (await page.getByLabel("Text of a.txt").inputValue()) === "the agent's\n");

    await page.getByLabel("Text of a.txt").fill("mine again\n");
    replies.push({ code: removal }, { text: "Deleted." });
    await say("Delete it.");
    await sees("Deleted.");
    await app.show("Files");
    await button("Save").click();
    await sees("a.txt was deleted meanwhile");
    await choose("Save mine");
    await page.getByTitle("a.txt", { exact: true }).waitFor();
    expect(String((await downloaded(app, "Download")).bytes)).toBe("mine again\n");
  });

  test("a file in GBK is shown as Chinese, and saved as GBK", async () => {
    const app = await visit(browser, hostApp().url);
    await app.pick("Import ZIP", zipFile({ "a.txt": Buffer.from("b1e0d2ebb3c9b9a60a", "hex") }));
    const editor = await app.open("a.txt");
    expect(await editor.inputValue()).toBe("编译成功\n");
    await editor.fill("中文\n");
    await app.button("Save").click();
    expect(Buffer.from((await downloaded(app, "Download")).bytes).toString("hex")).toBe("d6d0cec40a");
  });

  test("an unsaved edit follows its file, outlasts its deletion, and is offered to a download", async () => {
    const replies = [
      { code: `${OPEN}await tools.move_file({ from: "a.txt", to: "docs/b.txt" });` },
      { text: "Moved." },
    ];
    const app = await visit(browser, hostApp().url);
    const { page, button, useProvider, pick, open, say, sees, choose, show } = app;
    await useProvider("local", openModel(replies).base);
    await pick("Import ZIP", zipFile({ "a.txt": Buffer.from("first\n"), "c.txt": Buffer.from("c") }));
    await (await open("a.txt")).fill("mine\n");
    await say("Move it.");
    await sees("Moved.");
    expect(await (await open("docs/b.txt")).inputValue()).toBe("mine\n");

    await open("c.txt");
    replies.push({ code: `${OPEN}await tools.delete_file({ path: "docs/b.txt" });` }, { text: "Deleted." });
    await say("Delete it.");
    await sees("Deleted.");
    expect(await (await open("docs/b.txt")).inputValue()).toBe("mine\n");
    await sees("or is gone");
    await button("Download ZIP").click();
    const { bytes } = await downloaded(app, "With them");
    expect(String(Buffer.from(unzipSync(bytes)["My workspace/docs/b.txt"]))).toBe("mine\n");
    await button("Delete docs").click();
    await sees("Your unsaved edits to docs/b.txt go with it.");
    await choose("Cancel");

    await show("Settings");
    await page.getByLabel("Your policy").fill("rules: []");
    await show("Chat");
    await show("Settings");
    expect(await page.getByLabel("Your policy").inputValue()).toBe("rules: []");
  });

  test("a notice covers nothing, even on a phone", async () => {
    const { page, pick, sees } = await visit(browser, hostApp().url, { viewport: { width: 390, height: 780 } });
    await pick("Import ZIP", zipFile({ "../escape.txt": Buffer.from("x") }));
    await sees("Nothing was imported");
    const [main, notices] = await Promise.all(
      ["main", ".shell-notices"].map((part) => page.locator(part).boundingBox()),
    );
    expect(notices.y).toBeGreaterThanOrEqual(main.y + main.height);
    expect(notices.y + notices.height).toBeLessThanOrEqual(780);
  });

  test("each tab's Scratch keeps its own guards, and a new tab starts from the last that were saved", async () => {
    const { url } = hostApp();
    const first = await visit(browser, url);
    const scratchPolicy = async ({ button, choose, show, page }) => {
      await button(/^Workspace:/).waitFor();
      if (page === first.page) {
        await button(/^Workspace:/).click();
        await choose(/^Scratch/);
        await button("Workspace: Scratch").waitFor();
      }
      await show("Settings");
      return page.getByLabel("Your policy, in YAML");
    };
    const save = async ({ button, page }, field, text) => {
      await field.fill(text);
      const form = page.getByRole("form", { name: "Guards of this workspace" });
      await button("Save", form).click();
      await form.getByText("Saved").waitFor();
    };
    const hiding = "rules: [{ id: hide, decision: deny, paths: [private/**], reason: Private. }]";
    await save(first, await scratchPolicy(first), hiding);
    const other = hands(await first.page.context().newPage());
    await other.page.goto(url);
    const field = await scratchPolicy(other);
    expect(await field.inputValue()).toBe(hiding);
    await save(other, field, "");
    await first.page.reload();
    await first.show("Settings");
    expect(await first.page.getByLabel("Your policy, in YAML").inputValue()).toBe(hiding);
  });

  test("workspaces keep their files apart, Scratch keeps none, and a second tab cannot share one", async () => {
    const { url } = hostApp();
    const { page, button, pick, sees, choose, show, faults } = await visit(browser, url);
    const inSwitcher = async (name) => {
      await button(/^Workspace:/).click();
      await choose(name);
    };
    await pick("Import ZIP", zipFile({ "kept.txt": Buffer.from("x") }));
    await sees("kept.txt");
    await inSwitcher("Rename My workspace");
    await page.getByLabel("New name").fill("Site");
    await page.keyboard.press("Enter");
    await button("Delete Site").waitFor();
    await page.getByLabel("Name of a new workspace").fill("Second");
    await choose("Create");
    await button("Workspace: Second").waitFor();
    await page.reload();
    await button("Workspace: Second").waitFor();
    await show("Files");
    await sees("No files yet");

    const other = hands(await page.context().newPage());
    await other.page.goto(url);
    await other.sees("open in another tab");
    await other.pick("Import ZIP", zipFile({ "passing.txt": Buffer.from("x") }));
    await other.sees("passing.txt");
    const warned = other.page.waitForEvent("dialog").then((dialog) => dialog.accept());
    await Promise.all([warned, other.page.reload()]);
    await other.show("Files");
    await other.sees("No files yet");

    await show("Chat");
    await page.getByRole("textbox", { name: "Message" }).fill("an unsent draft");
    await inSwitcher("Delete Second");
    await choose("Delete");
    await button("Delete Second").waitFor({ state: "detached" });
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("an unsent draft");
    await choose("Close");
    await show("Files");
    await sees("kept.txt");
    expect(faults).toEqual([]);
  });

  test("a new version waits for the user, and one that is half uploaded is never taken", async () => {
    const { url, place } = hostApp();
    const { page, button } = await visit(browser, url);
    await keptOffline(page);
    const file = (name) => `tools/agent/${name}`;
    const icon = place.read(file("icon.svg"));
    place.write({
      [file("sw.js")]: place.read(file("sw.js")).replace(/version:"\w+"/, 'version:"next"'),
      [file("index.html")]: place.read(file("index.html")).replace("<title>cst-ptc", "<title>next"),
      [file("icon.svg")]: icon.slice(0, 20),
    });
    const outcome = await page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      return new Promise((resolve) => installing.addEventListener("statechange", () => resolve(installing.state)));
    });
    expect(outcome).toBe("redundant");

    place.write({ [file("icon.svg")]: icon });
    await page.reload();
    await button("Update").waitFor();
    expect(await page.title()).not.toBe("next");
    await Promise.all([page.waitForEvent("load"), button("Update").click()]);
    expect(await page.title()).toBe("next");
  });

  test("a preview, even offline, shows the workspace's styles and images, and reaches nothing", async () => {
    const outside = listener();
    const far = outside.origin;
    const files = {
      "site/index.html": `<!doctype html><link rel="stylesheet" href="css/main.css?v=2"><link rel="stylesheet" href="${far}/a.css">
        <meta http-equiv="refresh" content="0; url=${far}/refresh"><h1 style="margin: 7px">Off</h1>
        <img id="own" srcset="../my%20dot.svg 1x"><img src="${far}/a.png"><a href="${far}/link">Away</a>
        <script src="/app.js"></script>`,
      "site/css/main.css": '@import "more.css"; /* url(none.png) */ body { background: url(/my%20dot.svg) }',
      "site/css/more.css": "@import url(main.css); h1 { color: rgb(1, 2, 3) }",
      "my dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
      "app.js": `const tries = (read) => { try { read(); return "open"; } catch { return "shut"; } };
        new Image().src = "${far}/image";
        fetch("${far}/fetch").catch(() => {
          document.querySelector("h1").textContent = [tries(() => localStorage), tries(() => top.document), origin].join();
        });
        document.querySelector("h1").onclick = () => { location = "${far}/navigate"; };`,
    };
    const { url, stop } = await serveApp();
    const { page, button, pick, open, sees, choose } = await visit(browser, url);
    await keptOffline(page);
    await stop();
    await page.reload();
    await pick("Import folder", scratch(files).root);
    await button("site").click();
    await open("site/index.html");
    await button("Preview").click();
    await sees(`so not shown: ${far}/a.css, ${far}/a.png.`);

    const shown = page.frameLocator("iframe").frameLocator("iframe");
    const heading = shown.locator("h1");
    const look = () =>
      heading.evaluate((h1) => {
        const { color, margin } = getComputedStyle(h1);
        const ground = getComputedStyle(document.body).backgroundImage.slice(0, 23);
        return [h1.textContent, color, margin, ground, document.getElementById("own").naturalWidth];
      });
    await shown.getByText("Away").click();
    expect(await look()).toEqual(["Off", "rgb(1, 2, 3)", "7px", 'url("data:image/svg+xml', 9]);

    await button("Run scripts").click();
    await choose("Run them");
    await shown.getByText("shut,shut,null").click();
    await until(() => page.frames().some((frame) => frame.url().startsWith("chrome-error:")));
    expect(outside.heard).toEqual([]);
  });

  test("a local server whose window is too small is sent no prompt, and the page says what to set", async () => {
    const headers = {
      "access-control-allow-origin": "*",
      "access-control-allow-headers": "authorization, content-type",
    };
    const models = [{ name: "m:latest", context_length: 4096 }];
    const { origin, heard } = listener(() => Response.json({ models }, { headers }));
    const app = await visit(browser, hostApp().url);
    await app.useProvider("ollama", `${origin}/v1`);
    await app.say("Hello");
    await app.sees(/4096 tokens.*OLLAMA_CONTEXT_LENGTH/);
    expect(heard.filter(({ path }) => path.startsWith("/v1"))).toEqual([]);
  });
});
