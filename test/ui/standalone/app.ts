// `cst-ptc app` as a user starts it, and the page as a user works it.
import { onTestFinished } from "bun:test";
import { PROVIDER_PRESETS } from "#model/providers/presets.ts";
import { openPage } from "#test/support/browser.ts";
import { EXECUTABLE } from "#test/support/executable.ts";
import { KEY } from "#test/support/model.ts";
import { scratch } from "#test/support/scratch.ts";

/** A server on loopback that notes each request, and ends with the test. */
export function listener(respond = (_request) => new Response("")) {
  const heard = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { method, url, headers } = request;
      heard.push({ method, path: url.slice(new URL(url).origin.length), headers, body: await request.clone().text() });
      return respond(request);
    },
  });
  onTestFinished(() => server.stop(true));
  return { origin: server.url.origin, heard, stop: () => server.stop(true) };
}

/** Every built-in provider is pointed at a server of the test's, so that nothing can leave this machine. */
export async function serveApp(providers = {}, env = {}) {
  const builtIn = listener();
  const moved = Object.fromEntries(
    [...PROVIDER_PRESETS.keys()].map((name) => [name, { base: `${builtIn.origin}/${name}` }]),
  );
  const place = scratch({ "../config/settings.json": JSON.stringify({ providers: { ...moved, ...providers } }) });
  const options = { cwd: place.root, env: { ...place.env, ...env }, stderr: "ignore" };
  const child = Bun.spawn([...EXECUTABLE, "app", "--port", "0"], options);
  onTestFinished(() => child.kill("SIGKILL"));
  const { value } = await child.stdout.getReader().read();
  const stop = () => {
    child.kill("SIGTERM");
    return child.exited;
  };
  return { url: Buffer.from(value).toString().trim(), builtIn, stop };
}

/** The files of `app --out`, in a folder of a plain static host. */
export function hostApp() {
  const place = scratch();
  Bun.spawnSync([...EXECUTABLE, "app", "--out", "tools/agent"], { cwd: place.root, env: place.env });
  const host = listener(async (request) => {
    const file = Bun.file(place.path(`.${new URL(request.url).pathname.replace(/\/$/, "/index.html")}`));
    return (await file.exists()) ? new Response(file) : new Response("Not found", { status: 404 });
  });
  return { ...host, place, url: `${host.origin}/tools/agent/` };
}

export async function visit(browser, url, options?) {
  const { page, faults } = await openPage(browser, options);
  onTestFinished(() => page.context().close());
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(url);
  return { ...hands(page), faults };
}

export function hands(page) {
  const button = (name, within = page) => within.getByRole("button", { name, exact: typeof name === "string" });
  const show = (view) => page.locator("header").getByText(view, { exact: true }).click();
  const choose = (name) => button(name, page.getByRole("dialog").last()).click();

  async function useProvider(name, base, ticks = []) {
    await show("Settings");
    const form = page.getByRole("form", { name: "Provider" });
    await form.getByRole("combobox", { name: "Provider" }).selectOption("");
    const fields = { Name: name, Model: "m", "Base URL": base, "API key": KEY };
    for (const [label, value] of Object.entries(fields)) await form.getByLabel(label, { exact: true }).fill(value);
    for (const tick of ticks) await form.getByLabel(tick).check();
    await button("Save", form).click();
  }

  async function pick(label, files) {
    await show("Files");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(label).click()]);
    await chooser.setFiles(files);
  }

  async function say(text) {
    await show("Chat");
    await page.getByRole("textbox", { name: "Message" }).fill(text);
    await button("Send").click();
  }

  async function open(path) {
    await show("Files");
    await page.getByTitle(path, { exact: true }).click();
    return page.getByLabel(`Text of ${path}`);
  }

  const sees = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  return { page, button, show, choose, useProvider, pick, say, open, sees };
}
