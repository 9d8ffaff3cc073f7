import { expect, test } from "bun:test";
import { lastTold } from "#test/support/model.ts";
import { product, until } from "#test/support/product.ts";
import { builtIn, OFFERED } from "#test/support/slash-commands.ts";
import { editor } from "./editor.ts";

test("the commands are advertised, and /goal pause pauses the goal", async () => {
  const e = await editor(product());
  const s = await e.open();
  for (const line of ["/goal Tidy up", "/goal pause"]) await s.prompt(line);
  const asked = e.requests.length;
  await s.prompt("/goal");
  expect(s.said()).toMatch(/Goal +Tidy up\nState +paused/);
  expect(JSON.stringify(e.requests.slice(0, asked))).not.toContain("goal: pause");
  const names = s.updates("available_commands_update")[0].availableCommands.map(({ name }) => name);
  expect(builtIn(names)).toEqual(OFFERED.editor);
});

test("choices come with their commands; a typo is named, and a path is sent", async () => {
  const e = await editor(product());
  const s = await e.open();
  for (const line of ["/approval", "/udno", "/health answers 500"]) await s.prompt(line);
  expect(s.said()).toMatch(/\* \/approval auto +writes.*Did you mean \/undo\?/s);
  expect(e.requests.map(lastTold)).toEqual(["/health answers 500"]);
});

test("/steer acts at once during a turn", async () => {
  const held = Promise.withResolvers();
  const e = await editor(product(), [() => held.promise]);
  const s = await e.open();
  const turn = s.prompt("Go");
  await until(() => e.requests.length === 1);
  expect(await s.prompt("/steer go left")).toBe("end_turn");
  held.resolve({ code: "return 1" });
  await turn;
  expect(e.requests).toHaveLength(2);
  expect(JSON.stringify(e.requests[1].messages)).toContain("go left");
});
