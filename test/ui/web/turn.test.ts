import { expect, test } from "bun:test";
import { describeInBrowser } from "#test/support/browser.ts";
import { PNG } from "#test/support/images.ts";
import { chunk, lastTold } from "#test/support/model.ts";
import { OPEN, until } from "#test/support/product.ts";
import { heldReply, PHONE, servedPages } from "./served.ts";

const EDIT = { code: `${OPEN}await tools.write_file({ path: "a.txt", content: "one\\nthree\\n" });` };
const shell = (command) => ({ code: `${OPEN}await tools.run_shell({ command: ${JSON.stringify(command)} });` });
const ASK = ["-A", "ask"];

describeInBrowser("a turn on the served page", () => {
  const served = servedPages();

  test("a plan is built with a button, its command goes to the background, and yolo is confirmed", async () => {
    const replies = [{ text: "Plan:\n1. Start it\n2. Look" }, shell("sleep 60")];
    const { page, say, button, shows } = await served(replies, { device: PHONE });
    await button("Plan").click();
    await page.getByText("What shall we plan?").waitFor();
    await say("Plan it");
    await button("Build it").click();
    await button("Send to background").click();
    await page.getByText("1 job").waitFor();
    await shows("Done.");
    const mode = page.getByRole("combobox", { name: "Approval mode" });
    await say("/mode yolo");
    await page.getByText("Turn on yolo?").waitFor();
    await button("Cancel").click();
    await mode.selectOption("yolo");
    expect(await mode.inputValue()).toBe("auto");
    await button("Turn on yolo").click();
    await until(async () => (await mode.inputValue()) === "yolo", "yolo");
  });

  test("the status shows the cost and the model's whole name, on a phone too", async () => {
    const { page, say } = await served([], { flags: ["-m", "gpt-4.1-mini-2025-04-14"], device: PHONE });
    await say("Hello");
    const cost = page.getByText(/^\$0\.000\d+$/);
    await cost.waitFor();
    expect(await cost.isVisible()).toBe(true);
    const name = page.getByText("gpt-4.1-mini-2025-04-14", { exact: true });
    expect(await name.evaluate((span) => span.scrollWidth - span.clientWidth)).toBe(0);
  });

  test("changes are reviewed as a diff, survive a reload, and are written, undone and redone", async () => {
    const replies = [{ reasoning: "Weigh it up.", ...EDIT }, { text: "It is **changed**." }];
    const { page, say, shows, button, idle, read, write, transcript } = await served(replies, {
      files: { "a.txt": "one\ntwo\n" },
      flags: ASK,
    });
    await say("Change it");
    const review = page.getByRole("region", { name: "Write these changes?" });
    await review.waitFor();
    await page.reload();
    expect(await review.locator("del").innerText()).toBe("two");
    expect(await review.locator("ins").innerText()).toBe("three");
    expect(await page.getByLabel("Goal and todos").innerText()).toContain("Finish");
    await until(async () => (await page.title()).includes("Waiting for you"));
    expect(read("a.txt")).toBe("one\ntwo\n");

    await button("Write changes").click();
    await shows("Claimed, not proven");
    expect(read("a.txt")).toBe("one\nthree\n");
    expect(await transcript.locator("strong").innerText()).toBe("changed");
    expect(await transcript.innerText()).toMatch(/Weigh it up\.[\s\S]*staged\s+write_file\s+a\.txt/);

    await idle();
    await button("Undo the last turn's changes").click();
    await shows("restored a.txt");
    expect(read("a.txt")).toBe("one\ntwo\n");
    write({ "a.txt": "mine\n" });
    await button("Redo the changes").click();
    await button("Redo anyway").click();
    await shows("Redid");
    expect(read("a.txt")).toBe("one\nthree\n");
  });

  test("by keyboard alone, a refusal's reason reaches the model", async () => {
    const { page, requests, shows, exists } = await served([shell("touch made")], { flags: ASK });
    await page.keyboard.type("Make it\n");
    await page.getByRole("button", { name: "Refuse", disabled: false }).waitFor();
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.type("Use the other folder\n");
    await shows("Done.");
    expect(lastTold(requests[1])).toContain("Use the other folder");
    expect(exists("made")).toBe(false);
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe("Message");
  });

  test("on a phone, an always is not asked again, and nothing is wider than the screen", async () => {
    const command = `mkdir -p ${"long".repeat(40)}`;
    const replies = [shell(command), shell(command), { text: `${"wide".repeat(80)}\n\nAll made.` }];
    const { page, say, shows, transcript } = await served(replies, { flags: ASK, device: PHONE });
    await say("Make it");
    await page.getByRole("button", { name: /^Always allow `mkdir/ }).tap();
    await shows("All made.");
    expect(await transcript.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("a question is answered by an option or in words", async () => {
    const code = `return [await tools.ask_user({ question: "Which?", options: ["Red", "Blue"] }),
      await tools.ask_user({ question: "Why?" })].join("/");`;
    const { page, say, button, shows, requests } = await served([{ code }]);
    await say("Ask me");
    await button("Blue").click();
    await page.getByPlaceholder("Your answer", { exact: true }).fill("Calm");
    await button("Answer").click();
    await shows("Done.");
    expect(lastTold(requests[1])).toContain("Blue/Calm");
  });

  test("a busy turn is steered, and a queued message follows it", async () => {
    const held = heldReply({ code: "return 1;" });
    const { page, say, message, button, requests, shows } = await served([
      held.reply,
      { text: "A." },
      { text: "Next done." },
    ]);
    await say("Begin");
    await until(() => requests.length === 1);
    await say("Afterwards");
    await message.fill("Go left");
    await button("Steer").click();
    await page.getByLabel("Waiting messages").getByText("Go left").waitFor();
    held.release();
    await shows("Next done.");
    expect(lastTold(requests[1])).toContain("Go left");
    expect(lastTold(requests[2])).toContain("Afterwards");
  });

  test("Markdown shows as it streams, and stopping gives the queued message back", async () => {
    const stream = new ReadableStream({
      start: (out) => out.enqueue(Buffer.from(chunk({ content: "# Title\n\n```js\nlet a" }))),
    });
    const reply = new Response(stream, { headers: { "content-type": "text/event-stream" } });
    const { say, message, button, shows, transcript } = await served([reply]);
    await message.fill("Begin");
    // The second click lands on Stop, and must not count.
    await button("Send").dblclick({ delay: 200 });
    await transcript.getByRole("heading", { name: "Title" }).waitFor();
    expect(await transcript.locator("pre .keyword").innerText()).toBe("let");
    await say("Afterwards");
    await button("Stop").click();
    await shows("Interrupted.");
    expect(await until(() => message.inputValue())).toBe("Afterwards");
  });

  test("Plan mode refuses a change and names the rule; the approval mode can be changed", async () => {
    const { page, say, button, shows, exists, idle } = await served([EDIT, { text: "Planned." }, EDIT]);
    await button("Plan").click();
    await page.getByRole("button", { name: "Plan", pressed: true }).waitFor();
    await say("Change it");
    await shows("Planned.");
    await shows(/from Plan mode/);
    expect(exists("a.txt")).toBe(false);
    await idle();
    await button("Plan").click();
    await page.getByLabel("Approval mode").selectOption("ask");
    await say("Now do it");
    await button("Write changes").waitFor();
  });

  test("the user's check proves the turn", async () => {
    const { page, say, button, shows, transcript } = await served([EDIT], { flags: ["-y"] });
    await button("Add a check that proves the task done").click();
    await page.getByLabel("Done when this passes").fill("test -f a.txt");
    await say("Make a.txt");
    await shows("Proven: your check");
    expect(await transcript.getByRole("article").last().innerText()).toContain("Passed");
  });

  test("images are pasted or attached, kept over a reload, and sent; other files are refused", async () => {
    const { page, say, message, button, shows, requests } = await served();
    await message.evaluate(
      (field, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.png"));
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
      },
      [...PNG],
    );
    const choosing = page.waitForEvent("filechooser");
    await button("Attach images").click();
    await (await choosing).setFiles([
      { name: "words.png", mimeType: "image/png", buffer: Buffer.from("no image") },
      { name: "chosen.png", mimeType: "image/png", buffer: PNG },
    ]);
    expect(await page.getByRole("alert").innerText()).toContain("words.png is not a PNG");
    await page.getByAltText("chosen.png").waitFor();
    await button("Remove chosen.png").click();
    await button("Dismiss").click();
    await page.reload();
    await page.getByAltText("pasted.png").waitFor();
    await say("What is this?");
    await shows("Done.");
    expect(JSON.stringify(requests[0].messages.at(-1))).toContain(PNG.toString("base64"));
    expect(await page.getByAltText("pasted.png").count()).toBe(0);
  });

  test("an image can be sent with no text, unless a check needs a goal", async () => {
    const { page, button, shows, requests } = await served();
    await page.locator("input[type=file]").setInputFiles({ name: "alone.png", mimeType: "image/png", buffer: PNG });
    await page.getByAltText("alone.png").waitFor();
    await button("Add a check that proves the task done").click();
    await page.getByPlaceholder("npm test").fill("true");
    await button("Send").click();
    expect(await page.getByRole("alert").innerText()).toContain("Say what to do");
    await button("Add a check that proves the task done").click();
    await button("Send").click();
    await shows("Done.");
    expect(requests[0].messages.at(-1).content.map(({ type }) => type)).toEqual(["image_url"]);
  });

  test("what the model writes stays text, and nothing in a command can hide", async () => {
    const text = [
      '<img src="x" onerror="document.title=1"><script>document.title=2</script>',
      "[run](javascript:alert(1)) [coded](java&#115;cript:alert(1)) [home](/api/sessions) [safe](https://example.com/?a=1&amp;b=2)",
      "![leak](https://example.com/secret.png) <b>bold</b> &lt;i&gt;",
    ].join("\n\n");
    const command = `touch "a\u202etxt.sh\u200b\x1b[2J"${" ".repeat(200)}b${"\n".repeat(90)}touch c`;
    const { page, say, transcript } = await served([{ text, ...shell(command), description: "<h1>Hi</h1>" }], {
      flags: ASK,
    });
    await say("<i>Go</i>");
    const asked = await page.getByRole("region", { name: "Allow run_shell?" }).locator("pre").innerText();
    expect(asked).toBe('touch "a\\u202etxt.sh\\u{200b}^[[2J"[200 spaces]b\n[89 blank lines]\ntouch c');
    expect(await transcript.locator("img, script, b, i, h1").count()).toBe(0);
    const links = await transcript.locator("a").evaluateAll((all) => all.map(({ href, rel }) => `${href} ${rel}`));
    expect(links).toEqual([
      "https://example.com/?a=1&b=2 noopener noreferrer",
      "https://example.com/secret.png noopener noreferrer",
    ]);
    expect(await transcript.innerText()).toContain("<b>bold</b> <i>");
  });

  test("a long session keeps a window of itself in the page, and a flood of calls hides no refusal", async () => {
    const flood = `for (let i = 0; i < 500; i++) await tools.read_file({ path: "a.txt" });
      await tools.read_file({ path: ".env" }).catch(() => {});`;
    const steps = Array.from({ length: 45 }, (_, step) => ({ text: `Step ${step}.`, code: `return ${step};` }));
    const { say, shows, transcript, button, idle } = await served([...steps, { code: flood }, { text: "The end." }], {
      files: { "a.txt": "a", ".env": "A=1" },
      flags: ["--max-steps", "60"],
    });
    await say("The beginning");
    await shows("The end.");
    await idle();
    expect(await transcript.getByRole("article").last().innerText()).toMatch(/refused\s+read_file\s+\.env/);
    expect(await transcript.getByText("The beginning").count()).toBe(0);
    await until(() => transcript.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight < 2));
    await button("Show earlier messages").click();
    await shows("The beginning");
    await button("Latest").click();
  });
});
