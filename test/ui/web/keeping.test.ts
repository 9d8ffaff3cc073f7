import { expect, test } from "bun:test";
import { describeInBrowser } from "#test/support/browser.ts";
import { chunk, lastTold } from "#test/support/model.ts";
import { OPEN, until } from "#test/support/product.ts";
import { heldReply, servedPages } from "./served.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const put = (path) => ({ code: `${OPEN}await tools.write_file({ path: "${path}", content: "x" });` });
const messageOf = (page) => page.getByRole("textbox", { name: "Message" });
const attach = (page, name) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });

async function browserTab(context, address) {
  const page = await context.newPage();
  await page.goto(address);
  await page.getByLabel("Approval mode").waitFor();
  return page;
}

async function draftAfterReload(page) {
  await page.reload();
  await page.getByLabel("Approval mode").waitFor();
  return messageOf(page).inputValue();
}

describeInBrowser("what the served page keeps", () => {
  const served = servedPages();

  test("each browser tab keeps its own place and drafts, and a closed one's draft opens in the next", async () => {
    const { page, address, say, shows, message } = await served([{ text: "First answer." }]);
    await say("First task");
    await shows("First answer.");
    const other = await browserTab(page.context(), address);
    await message.fill("mine");
    await attach(page, "mine.png");
    await messageOf(other).fill("theirs");
    await attach(other, "theirs.png");
    await other.getByAltText("theirs.png").waitFor();
    expect([await draftAfterReload(page), await draftAfterReload(other)]).toEqual(["mine", "theirs"]);
    await page.getByAltText("mine.png").waitFor();
    expect(await page.getByAltText("theirs.png").count()).toBe(0);

    await other.getByRole("button", { name: "Start a new session" }).click();
    await other.getByText("What shall we work on?").waitFor();
    await messageOf(other).fill("elsewhere");
    expect(await draftAfterReload(page)).toBe("mine");
    await shows("First answer.");
    await other.close();
    expect(await messageOf(await browserTab(page.context(), address)).inputValue()).toBe("elsewhere");
  });

  test("the place, draft and images that the first release stored still open", async () => {
    const { page, address, say, shows } = await served([{ text: "First answer." }]);
    await say("First task");
    await shows("First answer.");
    await page.evaluate(async (data) => {
      const { active } = JSON.parse(localStorage.getItem("cst-ptc:served:tabs"));
      localStorage.setItem("cst-ptc:served:tabs", JSON.stringify({ version: 1, tabs: [active], active }));
      localStorage.setItem(`cst-ptc:served:draft:${active}`, '{"version":1,"text":"old draft","check":"make"}');
      const opening = indexedDB.open("cst-ptc-drafts", 1);
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const transaction = opening.result.transaction("images", "readwrite");
      transaction
        .objectStore("images")
        .put([{ name: "old.png", mediaType: "image/png", data }], `served:draft:${active}`);
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    }, PIXEL);
    const next = await browserTab(page.context(), address);
    await next.getByText("First answer.").waitFor();
    await next.getByAltText("old.png").waitFor();
    expect(await messageOf(next).inputValue()).toBe("old draft");
    expect(await next.getByLabel("Done when this passes").inputValue()).toBe("make");
  });

  test("a note beside Refuse outlasts another view, another session and a reload", async () => {
    const touch = { code: `${OPEN}await tools.run_shell({ command: "touch a" });` };
    const { page, say, button, shows, requests } = await served([touch], { flags: ["-A", "ask"] });
    const note = page.getByLabel("Reason for refusing");
    await say("Make it");
    await note.fill("Use the other folder");
    await button("Policy").click();
    await page.getByRole("button", { name: /^Chat/ }).click();
    await button("Start a new session").click();
    await shows("What shall we work on?");
    await page.getByRole("navigation", { name: "Open sessions" }).getByText("Make it").click();
    expect(await note.inputValue()).toBe("Use the other folder");
    await page.reload();
    await page.getByRole("button", { name: "Refuse", disabled: false }).click();
    await shows("Done.");
    expect(lastTold(requests[1])).toContain("Use the other folder");
  });

  test("a reload shows the same transcript, with commands' output and what was stopped", async () => {
    const start = (stream) => stream.enqueue(chunk({ content: "Half a rep" }));
    const endless = () =>
      new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
    const slow = { code: `${OPEN}await tools.run_shell({ command: "echo begun | tr b B; sleep 60" });` };
    const { page, say, shows, button, idle, transcript } = await served([slow, endless], { flags: ["-y"] });
    for (const sign of ["Begun", "Half a rep"]) {
      await say("Go");
      await shows(sign);
      await button("Stop").click();
      await idle();
    }
    const live = await transcript.innerText();
    expect(live).toMatch(/Stopped[\s\S]*Begun[\s\S]*Interrupted[\s\S]*Half a rep[\s\S]*Interrupted/);
    await page.reload();
    await shows("Half a rep");
    expect(await transcript.innerText()).toBe(live);
  });

  test("queued and steering messages outlast a reload and a restart, and can be taken back", async () => {
    const { page, say, message, button, stop, restart, requests } = await served([heldReply({}).reply]);
    const waiting = page.getByLabel("Waiting messages");
    await say("Slow task");
    await until(() => requests.length === 1);
    await say("Queued");
    await message.fill("Steered");
    await button("Steer").click();
    await until(async () => (await message.inputValue()) === "");
    await page.reload();
    for (const text of ["Queued", "Steered"]) await waiting.getByText(text).waitFor();
    await stop();
    await page.goto((await restart()).address);
    await page.reload();
    await button("Move to the message field").click();
    await waiting.waitFor({ state: "detached" });
    await until(async () => (await message.inputValue()) !== "");
    expect((await message.inputValue()).split("\n\n").sort()).toEqual(["Queued", "Steered"]);
  });

  test("a double click on Undo takes back one turn, and a reload still shows it", async () => {
    const { page, say, shows, idle, button, exists, transcript } = await served([put("a"), { text: "One." }, put("b")]);
    await say("First");
    await shows("One.");
    await idle();
    await say("Second");
    await shows("Done.");
    await idle();
    // The second click comes once the first is answered, as it does on a fast machine.
    await button("Undo the last turn's changes").click();
    await shows("removed b");
    await idle();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.reload();
    await shows("removed b");
    expect([exists("a"), exists("b"), await transcript.getByText("Undid").count()]).toEqual([true, false, 1]);
  });

  test("the goal bar shows a failing check, which can be edited and removed", async () => {
    const { page, say, shows, idle, button, transcript } = await served([
      ...Array(4).fill({ text: "Done." }),
      put("a"),
    ]);
    const bar = page.getByLabel("Goal and todos");
    await button("Add a check that proves the task done").click();
    await page.getByLabel("Done when this passes").fill("ture");
    await say("Prove it");
    await shows("Unproven");
    await page.reload();
    await bar.getByText("check failed").click();
    expect(await transcript.locator(".message").innerText()).not.toContain("ture");

    await button("Edit the check").click();
    await page.getByLabel("Check", { exact: true }).fill("true");
    await page.keyboard.press("Enter");
    await bar.getByText("check failed").waitFor({ state: "detached" });
    await say("Again");
    await shows("Proven: your check, `true`, passed");
    await idle();
    await button("Remove the check").click();
    await bar.getByText("Your check").waitFor({ state: "detached" });
  });
});
