// A real Vite dev server in the sandbox, opened in Chromium from outside. Not part of `npm test`. After a build, run:
//   node_modules/.bin/bun test --timeout 300000 ./test/peers/vite.peer.ts
import { expect, onTestFinished, test } from "bun:test";
import { dirname } from "node:path";
import { launchBrowser, openPage } from "../support/browser.ts";
import { freePort } from "../support/http.ts";
import { OPEN, product } from "../support/product.ts";
import { installed } from "./installed.ts";

test("a Vite app that runs in the sandbox opens, and reloads", async () => {
  const env = { CST_SANDBOX: "bwrap", PATH: `${dirname(installed("vite", "5.4.21", "vite"))}:${process.env.PATH}` };
  const port = await freePort();
  const main = (text) => `document.body.textContent = "${text}" as string`;
  const p = product({
    "index.html": '<body><script type="module" src="/main.ts"></script>',
    "main.ts": main("one"),
  });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page } = await openPage(browser);
  const shown = [];
  const look = async () => {
    const connected = page.waitForEvent("console", (message) => message.text().includes("connected."));
    await Promise.all([connected, page.goto(`http://localhost:${port}/`)]);
    shown.push(await page.getByText("one").textContent());
    p.write({ "main.ts": main("two") });
    shown.push(await page.getByText("two").textContent());
    return { text: "It runs." };
  };
  const start = { action: "exec", command: "vite", args: ["--port", String(port)], until: "Local" };
  await p.agent([{ code: `${OPEN}await tools.terminal_session(${JSON.stringify(start)})` }, look], [], { env });
  expect(shown).toEqual(["one", "two"]);
});
