// What every front end must do alike. It is judged from the model's side: by what the model is sent, and what its programs find.
import { afterAll, beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { lastTold } from "../support/model.ts";
import { model, OPEN, product, until } from "../support/product.ts";
import { heldReply } from "../ui/http/served.ts";
import { acp, browser, headless, http, plain, terminal } from "./front-ends.ts";

setDefaultTimeout(90_000);

const WRITE = { code: `${OPEN}await tools.write_file({ path: "made.txt", content: "x" });` };
const LIST = { code: 'return "files: " + (await tools.glob({ pattern: "*.txt" })).length' };
const GOAL = { code: "const goal = await tools.get_goal(); return `goal: ${goal?.objective}`" };
const said = (request) => JSON.stringify(request.messages.slice(1));

function behaviours(frontEnd, chromium = () => undefined) {
  async function open(replies) {
    const { requests, flags, base } = model(replies);
    const ui = await frontEnd({ place: product(), flags, base, chromium: chromium() });
    const ends = async (answer) => {
      await ui.shows(answer);
      await ui.idle();
    };
    const turn = async (text, answer) => {
      await ui.say(text);
      await ends(answer);
    };
    return { ui, requests, turn, ends, asked: (count) => until(() => requests.length === count) };
  }
  // A headless run takes one message, and has no modes to switch.
  const interactive = frontEnd === headless ? () => {} : test;

  test("a message is answered, and the next goes on from it", async () => {
    const { turn, requests } = await open([{ text: "First answer." }, { text: "Second answer." }]);
    await turn("One", "First answer.");
    await turn("Two", "Second answer.");
    const contents = requests[1].messages.slice(1).map(({ content }) => content);
    expect(contents.filter((text) => !text.startsWith("Environment: "))).toEqual(["One", "First answer.", "Two"]);
  });

  interactive("a message sent during a turn waits for its end", async () => {
    const held = heldReply(LIST);
    const { ui, requests, asked, ends } = await open([
      held.reply,
      { text: "First answer." },
      { text: "Second answer." },
    ]);
    await ui.say("One");
    await asked(1);
    await ui.queue("Afterwards");
    held.release();
    await ends("Second answer.");
    expect([said(requests[1]).includes("Afterwards"), lastTold(requests[2])]).toEqual([false, "Afterwards"]);
  });

  interactive("a steering message reaches the model at its next step", async () => {
    const held = heldReply(LIST);
    const { ui, requests, asked, ends } = await open([held.reply, { text: "Went left." }]);
    await ui.say("One");
    await asked(1);
    await ui.steer("Go left");
    held.release();
    await ends("Went left.");
    expect([requests.length, lastTold(requests[1])]).toEqual([2, expect.stringContaining("Go left")]);
  });

  test("a turn is stopped, and the session goes on", async () => {
    const { ui, requests, asked, turn } = await open([() => new Promise(() => {}), { text: "Going on." }]);
    await ui.say("One");
    await asked(1);
    await ui.stop();
    await ui.idle();
    await turn("Two", "Going on.");
    expect(said(requests[1])).toMatch(/One.*Two/);
  });

  test("an undo takes the files back, and the model is told of it after a restart", async () => {
    const { ui, requests, turn } = await open([WRITE, { text: "Made it." }, LIST, { text: "Looked." }]);
    await turn("Make it", "Made it.");
    await ui.undo();
    await ui.reopen();
    await turn("Look", "Looked.");
    expect(JSON.stringify(requests[2].messages.slice(requests[1].messages.length))).toMatch(/undone.*made\.txt/);
    expect(lastTold(requests[3])).toContain("files: 0");
  });

  interactive("Plan mode refuses a change, also after a restart", async () => {
    const { ui, requests, turn } = await open([{ text: "Planned." }, WRITE, LIST, { text: "Could not." }]);
    await ui.plan();
    await turn("Plan it", "Planned.");
    await ui.reopen();
    await turn("Make it", "Could not.");
    expect(lastTold(requests[2])).toContain("Plan mode is read-only");
    expect(lastTold(requests[3])).toContain("files: 0");
  });

  test("the user's goal is the model's, also after a restart", async () => {
    const done = { code: 'await tools.update_goal({ action: "complete" })' };
    const { ui, requests, turn, ends } = await open([done, { text: "Reached." }, GOAL, { text: "Read it." }]);
    await ui.goal("Ship the fix");
    await ends("Reached.");
    await ui.reopen();
    await turn("What was the goal?", "Read it.");
    expect(lastTold(requests[3])).toContain("goal: Ship the fix");
  });
}

for (const frontEnd of [headless, plain, terminal, http, acp]) describe(frontEnd.name, () => behaviours(frontEnd));

describeInBrowser("browser", () => {
  let chromium;
  beforeAll(async () => {
    chromium = await launchBrowser();
  });
  afterAll(() => chromium.close());
  behaviours(browser, () => chromium);
});
