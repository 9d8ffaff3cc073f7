// Each front end behind the same few actions, done as its user would do them.
// `say` gives a message, `shows` waits for text, and `idle` for the end of all turns. `reopen` ends the process, or
// reloads the page, and goes on with the same session.

import { onTestFinished } from "bun:test";
import { until } from "../support/product.ts";
import { KEYS, startScreen } from "../support/virtual-terminal.ts";
import { editor } from "../ui/editor/editor.ts";
import { listening } from "../ui/http/served.ts";
import { serveApp, visit } from "../ui/standalone/app.ts";

export async function headless({ place, flags }) {
  let run;
  let printed = "";
  const say = (text, more = []) => {
    run = place.start(["--headless", "--prompt", text, ...flags, ...(run ? ["-c"] : []), ...more]);
    run.ended.then(({ stdout }) => (printed += stdout));
  };
  return {
    say,
    shows: (text) => until(() => printed.includes(text), text),
    idle: () => run.ended,
    stop: () => run.child.kill("SIGINT"),
    undo: () => place.cli(["undo"]),
    goal: (text) => say(text, ["--check", "true"]),
    reopen() {},
  };
}

export async function plain({ place, flags }) {
  let terminal;
  const idle = () => terminal.shows(/\n> $/);
  const start = (...more) => {
    terminal = place.terminal(["--plain", ...flags, ...more]);
    return idle();
  };
  const say = async (text) => {
    const from = terminal.screen().length;
    terminal.type(`${text}\r`);
    await until(() => terminal.screen().includes(`${text}\r`, from), `the echo of ${text}`);
  };
  await start();
  return {
    ...bySlashCommands(say, idle),
    say,
    queue: say,
    steer: (text) => say(`/steer ${text}`).then(() => terminal.shows(/at its next step/)),
    idle,
    shows: (text) => until(() => terminal.screen().includes(text), text),
    stop: () => terminal.type(KEYS.ctrl("c")),
    async reopen() {
      terminal.type("/quit\r");
      await terminal.exited;
      await start("-c");
    },
  };
}

export async function terminal({ place, flags }) {
  let screen;
  const start = (...more) => {
    screen = startScreen([...flags, ...more], { cwd: place.root, env: place.env });
    onTestFinished(screen.close);
    return screen.shows("F1 keys");
  };
  const say = (text) => screen.say(text);
  const idle = () => screen.hides(/Esc/);
  await start();
  return {
    say,
    idle,
    shows: (text) => screen.shows(text),
    async queue(text) {
      say(text);
      await screen.shows(new RegExp(`Queued.*${text}`));
    },
    async steer(text) {
      say(`/steer ${text}`);
      await screen.shows(new RegExp(`Queued.*${text}`));
    },
    stop: () => screen.type(KEYS.escape),
    async undo() {
      say("/undo");
      await screen.shows("Undid");
    },
    plan: () => screen.type(KEYS.tab),
    goal: (text) => say(`/goal ${text}`),
    async reopen() {
      say("/quit");
      await screen.exited;
      await start("-c");
    },
  };
}

export async function http({ place, flags }) {
  let server = await listening(place, ["serve", ...flags]);
  let session = await server.session();
  const waits = (text) => until(async () => (await session.read()).status.waiting.includes(text), text);
  const say = (text, check?) => session.stream("POST", "messages", { text, check });
  return {
    say,
    shows: (text) => until(async () => JSON.stringify((await session.read()).past).includes(text), text),
    idle: () => until(async () => !(await session.read()).status.busy),
    queue: (text) => Promise.all([say(text), waits(text)]),
    steer: (text) => session.post("steer", { text }),
    stop: () => session.post("cancel"),
    undo: () => session.post("undo", {}),
    plan: () => server.call("PATCH", session.path, { planning: true }),
    goal: (text) => say(text, "true"),
    async reopen() {
      server.child.kill("SIGTERM");
      await server.child.exited;
      server = await listening(place, ["serve", ...flags]);
      session = server.sessionAt(session.id);
    },
  };
}

export async function acp({ place, flags }) {
  let connected = await editor(place, null, { flags });
  let session = await connected.open();
  const prompts = [];
  const say = (text) => void prompts.push(session.prompt(text));
  const idle = () => Promise.all(prompts);
  return {
    ...bySlashCommands(say, idle),
    say,
    queue: say,
    steer: (text) => session.prompt(`/steer ${text}`),
    idle,
    shows: (text) => until(() => session.said().includes(text), text),
    stop: () => session.cancel(),
    async reopen() {
      await connected.leave();
      connected = await editor(place, null, { flags });
      session = await connected.open({ sessionId: session.sessionId }, "session/load");
    },
  };
}

/** The standalone app, in which the agent itself runs in the page. */
export async function browser({ base, chromium }) {
  const { url } = await serveApp({ scripted: { base } });
  const { page, button, useProvider, show, sees } = await visit(chromium, url);
  await page.getByRole("option", { name: "scripted" }).waitFor({ state: "attached" });
  await useProvider("scripted", base, ["through the relay"]);
  await show("Chat");
  const message = page.getByRole("textbox", { name: "Message" });
  const submit = (name) => async (text) => {
    await message.fill(text);
    await button(name).click();
    await until(async () => (await message.inputValue()) === "", "the message to be taken");
  };
  return {
    say: submit("Send"),
    shows: sees,
    idle: () => button("Send").waitFor(),
    queue: submit("Queue"),
    steer: submit("Steer"),
    stop: () => button("Stop").click(),
    async undo() {
      await button("Undo the last turn's changes").click();
      await sees("Undid");
    },
    async plan() {
      await button("Plan").click();
      await page.getByRole("button", { name: "Plan", pressed: true }).waitFor();
    },
    goal: (text) => submit("Send")(`/goal ${text}`),
    async reopen() {
      await page.reload();
      await page.getByLabel("Approval mode").waitFor();
    },
  };
}

function bySlashCommands(say, idle) {
  const command = async (line) => {
    await say(line);
    await idle();
  };
  return {
    undo: () => command("/undo"),
    plan: () => command("/plan on"),
    goal: (text) => say(`/goal ${text}`),
  };
}
