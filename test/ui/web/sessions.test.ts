import { expect, test } from "bun:test";
import { describeInBrowser } from "#test/support/browser.ts";
import { OPEN, until } from "#test/support/product.ts";
import { heldReply, PHONE, servedPages } from "./served.ts";

describeInBrowser("the served page", () => {
  const served = servedPages();

  test("it asks for a token, refuses a wrong one, and keeps the right one out of the address", async () => {
    const { page, address, button, ready } = await served([], { open: false });
    const { origin } = new URL(address);
    const response = await page.goto(origin);
    expect(response.headers()["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self'; /);
    await page.getByText("This page needs a token").waitFor();
    await page.goto(`${origin}/#token=wrong`);
    await page.getByText("The server refused this token").waitFor();
    await page.getByLabel("Address or token").fill(` ${address} `);
    await button("Connect").click();
    await ready();
    await page.reload();
    await ready();
    expect(page.url()).toBe(`${origin}/`);
    expect(await (await fetch(`${origin}/licences.txt`)).text()).toMatch(/highlight\.js[\s\S]*marked[\s\S]*preact/);
  });

  test("each tab keeps its draft over a reload, and sessions are renamed, reopened and deleted", async () => {
    const { page, say, shows, message, button, ready } = await served([{ text: "First answer." }]);
    const tabs = page.getByRole("navigation", { name: "Open sessions" });
    const list = page.getByRole("navigation", { name: "Sessions", exact: true });
    await say("First task");
    await shows("First answer.");
    await message.fill("draft one\nline two");
    await button("Start a new session").click();
    await shows("What shall we work on?");
    await message.fill("draft two");
    await page.reload();
    await ready();
    expect(await message.inputValue()).toBe("draft two");

    await list.getByText("First task").hover();
    await button("Rename First task").click();
    await page.getByLabel("Title").fill("Renamed <b>");
    await page.keyboard.press("Enter");
    await button("Close Renamed <b>").click();
    await list.getByText("Renamed <b>").click();
    await shows("First answer.");
    expect(await message.inputValue()).toBe("draft one\nline two");

    await button("Delete Renamed <b>").click();
    await button("Delete").click();
    await list.getByText("None yet.").waitFor();
    expect(await tabs.innerText()).toBe("New session");
    expect(await message.inputValue()).toBe("draft two");
  });

  test("on a phone, a tab in the background shows that it waits, and the drawer leads back to it", async () => {
    const held = heldReply({ code: `${OPEN}await tools.run_shell({ command: "touch a" });` });
    const { page, say, button, shows } = await served([held.reply], { flags: ["-A", "ask"], device: PHONE });
    await say("Slow task");
    await button("Start a new session").tap();
    await shows("What shall we work on?");
    held.release();
    await page.getByRole("img", { name: "Waiting for you" }).waitFor();
    await button("Show the sessions").tap();
    await page.getByRole("dialog").getByText("Slow task").tap();
    await button("Allow once").tap();
    await shows("Done.");
    expect(await page.getByRole("dialog").count()).toBe(0);
  });

  test("when the server goes it says so and keeps the draft, which outlives a restart", async () => {
    const { page, message, stop, restart, button, say, shows, requests } = await served();
    await message.fill("Not lost");
    await stop();
    await page.getByText("The server cannot be reached").first().waitFor();
    await button("Send").click();
    const { address } = await restart();
    await page.getByText("does not know this page's token").first().waitFor();
    await page.goto(address);
    await page.getByRole("alert").first().waitFor({ state: "detached" });
    await shows("What shall we work on?");
    expect(await message.inputValue()).toBe("Not lost");
    await say("Not lost");
    await until(() => requests.length === 1);
  });

  test("storage that is damaged, or of another version, is passed over", async () => {
    const { page, message, ready, button } = await served();
    await page.evaluate(() => {
      sessionStorage.removeItem("cst-ptc:served:tabs");
      sessionStorage.setItem("cst-ptc:served:playground", "[");
      localStorage.setItem("cst-ptc:served:tabs", '{"version":1,"tabs":[7,"no-such-session"]}');
      localStorage.setItem("cst-ptc:served:draft:no-such-session", '{"version":99,"text":"from the future"}');
      localStorage.setItem("cst-ptc:served:playground", "{");
    });
    await page.reload();
    await ready();
    expect(await message.inputValue()).toBe("");
    await button("Policy").click();
    await page.getByText("Refused", { exact: true }).waitFor();
  });

  test("the playground judges as one types, names a faulty line, and runs nothing", async () => {
    const { page, button, exists } = await served();
    const verdict = (text) => page.getByRole("status", { name: "Verdict" }).getByText(text).first().waitFor();
    const policy = page.getByRole("textbox", { name: "Policy" });
    await button("Policy").click();
    await verdict("Others build on pushed history.");
    await policy.fill("rules:\n  - { id: mine, decision: ask, commands: [touch], reason: Think twice. }");
    await page.getByLabel("Command line").fill("ls && touch made");
    await verdict("Asks you first");
    await verdict("Think twice.");
    await policy.fill("rules:\n  - { id: mine, decision: maybe, commands: [touch] }");
    await verdict("Line 2:");
    await policy.fill("extends: [standard]");
    await button("Write").click();
    await verdict("Allowed");
    await page.getByLabel("A todo is in progress").uncheck();
    await verdict("Refused");
    await button("Other").click();
    await page.getByLabel("Call, as JSON").fill("{");
    await verdict("The call is not JSON");
    await page.reload();
    await button("Policy").click();
    expect(await policy.inputValue()).toBe("extends: [standard]");
    expect(exists("made")).toBe(false);
  });
});
