import { expect, test } from "bun:test";
import { Catalog } from "#extensions/catalog.ts";

const tool = (kind, source, name, description = "") => ({
  name,
  description,
  source: { kind, name: source },
  input: {},
});

test("every tool gets an identifier of its own, and none takes a built-in one's", () => {
  const { tools } = new Catalog([
    ...["read_file", "readFile", "then", "7z", "mcp__a_b__x_y"].map((name) => tool("plugin", "p", name)),
    ...["x-y", "x_y"].map((name) => tool("mcp", "a.b", name)),
  ]);
  expect(Object.fromEntries([...tools].map(([name, own]) => [name, own.name]))).toEqual({
    read_file_2: "read_file",
    readFile_2: "readFile",
    then_2: "then",
    _7z: "7z",
    mcp__a_b__x_y: "x_y",
    mcp__a_b__x_y_2: "x-y",
    mcp__a_b__x_y_3: "mcp__a_b__x_y",
  });
});

test("a search ranks rare words and names first, is bounded, and sees only tools that are on", () => {
  const catalog = new Catalog([
    ...Array.from({ length: 300 }, (_, n) => tool("mcp", "s", `report_${n}`, `Creates the report of region ${n}.`)),
    tool("mcp", "forge", "createIssue", "Opens a ticket."),
  ]);
  const names = [...catalog.tools.keys()];
  const found = (query, among = names) => catalog.search(query, among).match(/^\w+(?=\()/gm);
  expect(found("report region 17")[0]).toBe("mcp__s__report_17");
  expect(found("creating issues")[0]).toBe("mcp__forge__createIssue");
  expect(found("report")).toHaveLength(8);
  expect(catalog.search("report", names)).toContain("292 more");
  expect(found("ticket", names.slice(1))).toBeNull();
  expect(catalog.search("zebra", names)).toContain("mcp__forge__* (1), mcp__s__* (300)");
});
