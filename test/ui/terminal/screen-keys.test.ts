import { expect, test } from "bun:test";
import fc from "fast-check";
import { scratch } from "#test/support/scratch.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";
import { ACTIONS, namesOf } from "#ui/terminal/keys/actions.ts";
import { keyLabel, parseChord } from "#ui/terminal/keys/chord.ts";
import { readKeybinds } from "#ui/terminal/keys/keybinds-file.ts";
import { Keymap } from "#ui/terminal/keys/keymap.ts";
import { createLook } from "#ui/terminal/look.ts";

const { ctrl } = KEYS;

function keymapOf(content) {
  const { config } = scratch({
    "../config/keybinds.json": typeof content === "string" ? content : JSON.stringify(content),
  });
  return new Keymap(readKeybinds(config, createLook({})));
}

test("a user's key replaces the action's own, and is taken from the action that had it", () => {
  const keymap = keymapOf(
    '\ufeff{\r\n// mine\r\n"new_session": ["<leader> n", "F2"], "toggleThought": "Ctrl-G", "todo": "none", "leader": "ctrl+a",}',
  );
  expect(keymap.faults).toEqual([]);
  expect(keymap.labels("new_session")).toEqual(["Ctrl+A n", "F2"]);
  expect(keymap.actionFor(ctrl("g"), false)).toBe("toggle_thought");
  expect(keymap.labels("external_editor")).toEqual(["Ctrl+A i"]);
  expect(keymap.labels("line_start")).toEqual(["Home"]);
  expect(keymap.labels("todo")).toEqual([]);
});

test.each([
  [{ new_sesion: "f2" }, /Did you mean "new_session"/],
  [{ todo: "hyper+t" }, /"hyper\+t" cannot be bound/],
  [{ todo: "t" }, /cannot be bound/],
  [{ todo: 7 }, /7 cannot be bound/],
  [{ todo: "ctrl+x" }, /"leader" has that key/],
  [{ todo: "f9" }, /"redraw" has that key/],
  [{ newline: "<leader> j" }, /cannot follow the leader/],
  [{ leader: ["f3", "f4"] }, /Give one key/],
])("the wrong entry %j is skipped and reported", (entry, fault) => {
  const keymap = keymapOf({ redraw: "f9", ...entry });
  expect(keymap.faults).toEqual([expect.stringMatching(fault)]);
  expect([keymap.labels("redraw"), keymap.labels("todo")]).toEqual([["F9"], ["Ctrl+T"]]);
});

test("a file that is not JSON leaves the usual keys", () => {
  const keymap = keymapOf('{\n"todo": ');
  expect(keymap.faults).toEqual([expect.stringContaining("line 2")]);
  expect(keymap.labels("todo")).toEqual(["Ctrl+T"]);
});

test("whatever is read as a key is read the same from its label", () => {
  const piece = fc.constantFrom("ctrl", "Alt", "shift", "+", "-", " ", "pgup", "f1", "x", ",", "esc", "<leader>", "键");
  const property = fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
    const chord = parseChord(pieces.join(""));
    if (chord) expect(parseChord(keyLabel(chord.key)).key).toBe(chord.key);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("no action loses one of its default keys to another", () => {
  const keymap = keymapOf({});
  for (const action of namesOf(ACTIONS)) expect(keymap.labels(action)).toHaveLength(ACTIONS[action].keys.length);
});

test("keybinds.json holds in the session, which shows what was wrong in it", async () => {
  const files = { "../config/keybinds.json": '{ "leader": "ctrl+b", "toggle_mode": "<leader> z", "nonsense": "f2" }' };
  const ui = await openScreen([], { files });
  await ui.shows('"nonsense" is skipped');
  ui.type(ctrl("b"), "z");
  await ui.shows(/^ Plan/m);
  ui.type(ctrl("b"));
  await ui.shows("q  Leave");
  ui.type("q");
  expect(await ui.exited).toBe(0);
});

test("the welcome names the user's own keys, and leaves out an action that has none", async () => {
  const files = { "../config/keybinds.json": '{ "palette": "<leader> z", "toggle_output": "none" }' };
  const ui = await openScreen([], { files });
  await ui.shows(/Ctrl\+X z +all commands\n +Esc +stop the agent/);
});

test("Tab and a click switch the mode, and Shift+Tab reaches yolo only past Plan and a yes", async () => {
  const ui = await openScreen();
  ui.type(KEYS.tab);
  await ui.shows(/^ Plan/m);
  ui.click("Plan ·");
  await ui.shows(/^ Build/m);
  ui.type(KEYS.shiftTab);
  await ui.shows(/^ Plan/m);
  ui.type(KEYS.shiftTab);
  await ui.shows("Turn on yolo?");
  ui.type("y");
  await ui.shows(/^ Build.*yolo/m);
  ui.type(KEYS.shiftTab);
  expect(await ui.hides("yolo")).toMatch(/\bask\b/);
});

test("the palette shows a command's keys and runs it", async () => {
  const ui = await openScreen();
  ui.type(ctrl("p"));
  await ui.shows("Commands");
  ui.type("quit");
  await ui.shows("Ctrl+X q");
  ui.type(KEYS.enter);
  expect(await ui.exited).toBe(0);
});

test("Ctrl+C clears the message, and a second one leaves", async () => {
  const ui = await openScreen();
  ui.type("half a thought", ctrl("c"));
  expect(await ui.shows("Ctrl+C again")).not.toContain("half a thought");
  ui.type(ctrl("c"));
  expect(await ui.exited).toBe(0);
});
