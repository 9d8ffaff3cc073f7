import { expect, test } from "bun:test";
import fs from "node:fs";
import { historyPath, makePrivateFolder } from "#system/undo/store.ts";
import { ToolWrites } from "#system/undo/turn-file.ts";
import { scratch } from "#test/support/scratch.ts";

test("a turn's file is followed as it grows, through a line that was half written", () => {
  const { root, outside } = scratch();
  const place = { workspace: root, data: outside, env: {} };
  makePrivateFolder(historyPath(place, "turns"));
  const append = (text) => fs.appendFileSync(historyPath(place, "turns", "1"), text);
  const line = (by, at, path) => `\n${JSON.stringify({ type: "changed", by, at, changes: [{ path, after: at }] })}`;
  const writes = new ToolWrites(place);

  const torn = line("files", 40, "文件");
  append(line("files", 10, "old") + line("files", 30, "a") + line("command", 31, "b") + torn.slice(0, 20));
  expect(Object.fromEntries(writes.since(20))).toEqual({ a: 30 });
  append(torn.slice(20));
  expect(Object.fromEntries(writes.since(25))).toEqual({ a: 30, 文件: 40 });
  append(line("files", 50, "文件"));
  expect(Object.fromEntries(writes.since(35))).toEqual({ 文件: 50 });
});
