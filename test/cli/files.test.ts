import { expect, test } from "bun:test";
import { UploadRecords } from "#platform/local/upload-records.ts";
import { filesApi } from "../support/files-api.ts";
import { GIF, PNG } from "../support/images.ts";
import { product } from "../support/product.ts";

/** An account with two uploads by cst-ptc, and `file-3` from elsewhere. */
function account(style = "openai") {
  const api = filesApi(style);
  const place = product();
  const records = new UploadRecords(place.data, api.connection);
  for (const name of ["a.png", "b.png"]) records.remember({ name, data: name }, { id: api.add(name, PNG) });
  api.add("their\x1b[2J\nown.png", PNG);
  const files = (...words) => place.cli(["files", ...words, ...api.flags]);
  return { api, place, records, files, left: () => [...api.stored.keys()] };
}

test.each(["openai", "anthropic", "deepseek"])("files list reads every page of %s", async (style) => {
  const { api, place } = account(style);
  const { events } = await place.json(["files", "list", ...api.flags]);
  expect(events.map(({ own }) => own)).toEqual([true, true, false]);
  const created = "2023-11-14T22:13:20.000Z";
  expect(events[0]).toEqual({ type: "file", id: "file-1", name: "a.png", bytes: PNG.length, created, own: true });
});

test("files list follows page tokens too, and stops at a page that repeats", async () => {
  const { api, files } = account("anthropic");
  api.overrides.GET = ({ url }) =>
    Response.json(url.includes("page=p2") ? { data: [{ id: "two" }] } : { data: [{ id: "one" }], next_page: "p2" });
  expect((await files("list")).stdout).toMatch(/one.*\ntwo/);
  api.overrides.GET = () => Response.json({ data: [{ id: "one" }], has_more: true });
  expect(await files("list")).toMatchObject({ code: 1, stderr: expect.stringContaining("same page") });
});

test("files show prints one file, its name as plain text, or says that there is none", async () => {
  const { files } = account();
  expect((await files("show", "file-3")).stdout).toMatch(/\nfile-3 .* other +their\^\[\[2J own\.png\n$/);
  expect(await files("show", "file-9")).toMatchObject({ code: 1, stderr: expect.stringContaining("no file file-9") });
});

test.each([[["delete", "file-1"]], [["prune"]]])("files %p deletes nothing without a person or -y", async (words) => {
  const { api, files } = account();
  expect(await files(...words)).toMatchObject({ code: 2, stderr: expect.stringContaining("Add -y") });
  expect(api.seen).toEqual([]);
});

test.each([
  ["y", 0, 2],
  ["n", 1, 3],
])("at a terminal, files delete asks first (%s)", async (answer, code, count) => {
  const { api, place, left } = account();
  const terminal = place.terminal(["files", "delete", "file-3", ...api.flags]);
  await terminal.shows(/not uploaded by cst-ptc.*y or n/s);
  terminal.type(`${answer}\r`);
  expect([await terminal.exited, left().length]).toEqual([code, count]);
});

test("files delete forgets the id, and reports one that never was", async () => {
  const { files, records, left } = account("anthropic");
  const ran = await files("delete", "file-9", "file-1", "-y");
  expect(ran).toMatchObject({ code: 1, stdout: "Deleted file-1.\n", stderr: expect.stringContaining("file-9") });
  expect([left(), records.all().map(({ id }) => id)]).toEqual([["file-2", "file-3"], ["file-2"]]);
});

test("files prune deletes only what cst-ptc uploaded", async () => {
  const { api, files, left } = account();
  api.stored.delete("file-2");
  const ran = await files("prune", "-y");
  expect([ran.code, left()]).toEqual([0, ["file-3"]]);
  expect(ran.stdout).toContain("file-2 was already gone");
  expect((await files("prune")).stdout).toContain("no uploads");
});

test("a deletion that fails keeps its record", async () => {
  const { api, files, records } = account();
  api.overrides.DELETE = () => Response.json({ id: "file-1", deleted: false });
  expect((await files("prune", "-y")).code).toBe(1);
  expect(records.all()).toHaveLength(2);
});

test.each([[["show"]], [["delete"]], [["prune", "file-1"]], [["purge"]], [["delete", ".."]]])(
  "files %p is a mistake of usage",
  async (words) => {
    const { api, files } = account();
    expect([(await files(...words, "-y")).code, api.seen]).toEqual([2, []]);
  },
);

test("files restore puts an upload back on record, when the image has its size", async () => {
  const { api, place, records, files } = account();
  place.write({ "shot.png": PNG, "other.gif": GIF });
  const image = { data: PNG.toString("base64") };
  expect(await files("restore", "file-3", "other.gif")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nothing was restored"),
  });
  expect((await files("restore", "file-9", "shot.png")).code).toBe(1);
  expect((await files("restore", "file-3", "missing.png")).code).toBe(2);
  expect(records.idOf(image)).toBeUndefined();
  expect((await files("restore", "file-3", "shot.png")).code).toBe(0);
  expect([records.idOf(image), api.uploads()]).toEqual(["file-3", 0]);
});
