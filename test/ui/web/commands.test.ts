import { expect, test } from "bun:test";
import { describeInBrowser } from "#test/support/browser.ts";
import { lastTold } from "#test/support/model.ts";
import { until } from "#test/support/product.ts";
import { servedPages } from "./served.ts";

describeInBrowser("slash commands on the page", () => {
  const served = servedPages();

  test("the keyboard picks a command, and then one of its choices", async () => {
    const { page, message } = await served();
    await message.pressSequentially("/ap");
    await page.getByRole("option", { name: /approval/ }).waitFor();
    for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.locator(".offer:focus", { hasText: "auto" }).waitFor();
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    await page.getByText("Approval is ask").waitFor();
    await until(async () => (await page.getByLabel("Approval mode").inputValue()) === "ask");
    await page.keyboard.press("Escape");
    await page.getByRole("region", { name: "Command result" }).waitFor({ state: "detached" });
    expect(await message.inputValue()).toBe("");
  });

  test("a long paste is folded, outlasts a reload and is sent whole; saved commands, /clear and /resume work", async () => {
    const files = { ".agent/commands/triage.md": "Triage $ARGUMENTS" };
    const { page, message, shows, say, requests, ready, transcript } = await served([], { files });
    const log = Array.from({ length: 40 }, (_, i) => `line ${i} $& <b>`).join("\n");
    await message.fill("/triage this: ");
    await message.evaluate((field, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, log);
    await page.reload().then(ready);
    expect(await message.inputValue()).toBe("/triage this: [Pasted text #1, 40 lines]");
    await page.locator("summary", { hasText: "Pasted text" }).click();
    await page.getByText("line 39").waitFor();
    await message.press("Enter");
    await shows("Done.");
    expect(requests.map(lastTold)).toEqual([`Triage this: ${log}`]);
    await say("/clear");
    await transcript.getByText("Done.").waitFor({ state: "detached" });
    await say("/resume");
    await page.locator(".offer", { hasText: "Triage" }).click();
    await shows("Done.");
  });

  test("a wrong command stays in the draft, a path is sent, and a result is text", async () => {
    const { page, message, say, shows, requests } = await served();
    await message.fill("/gaol Fix it");
    await message.press("Enter");
    await page.getByText("Did you mean /goal?").waitFor();
    expect(await message.inputValue()).toBe("/gaol Fix it");
    await say("/health answers 500");
    await shows("Done.");
    expect(requests.map(lastTold)).toEqual(["/health answers 500"]);
    await say("/rename <b>bold</b>");
    await page.getByText('Renamed to "<b>bold</b>".').waitFor();
  });
});
