// The served page in a browser, before the real server and a scripted model.
import { afterAll, beforeAll, expect, onTestFinished } from "bun:test";
import { launchBrowser, openPage } from "#test/support/browser.ts";
import { EXECUTABLE } from "#test/support/executable.ts";
import { model, until } from "#test/support/product.ts";
import { scratch } from "#test/support/scratch.ts";

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

/** Call it in a `describe`, whose tests then share one browser. */
export function servedPages() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  }, 60_000);
  afterAll(() => browser?.close());

  return async function served(replies = [], { files = {}, flags = [], device = {}, open = true } = {}) {
    const place = scratch(files);
    const { requests, flags: connection } = model(replies);

    async function serve(port) {
      const args = [...EXECUTABLE, "serve", "--port", port, ...connection, ...flags];
      const child = Bun.spawn(args, { cwd: place.root, env: place.env, stderr: "inherit" });
      onTestFinished(() => child.kill("SIGKILL"));
      let printed = "";
      (async () => {
        for await (const bytes of child.stdout) printed += Buffer.from(bytes);
      })();
      const address = await until(() => /(http:\S+#token=\S+)\s/.exec(printed)?.[1], "the server's address");
      const stop = () => {
        child.kill("SIGTERM");
        return child.exited;
      };
      return { address, stop };
    }

    const { address, stop } = await serve("0");
    const { page, faults } = await openPage(browser, device);
    onTestFinished(async () => {
      await page.context().close();
      expect(faults).toEqual([]);
    });
    const message = page.getByRole("textbox", { name: "Message" });
    const transcript = page.getByRole("region", { name: "Transcript" });
    const button = (name) => page.getByRole("button", { name, exact: true });
    const ready = () => page.getByLabel("Approval mode").waitFor();
    if (open) await page.goto(address).then(ready);
    return {
      ...place,
      page,
      address,
      requests,
      stop,
      restart: () => serve(new URL(address).port),
      message,
      transcript,
      button,
      ready,
      shows: (text) => transcript.getByText(text).first().waitFor(),
      idle: () => button("Send").waitFor(),
      async say(text) {
        await message.fill(text);
        await page.getByRole("button", { name: /^(Send|Queue)$/ }).click();
        await until(async () => (await message.inputValue()) === "", "the message to be taken");
      },
    };
  };
}

/** A reply that the model holds back until `release`. */
export function heldReply(reply) {
  const { promise, resolve } = Promise.withResolvers();
  return { reply: () => promise, release: () => resolve(reply) };
}
