import { expect, test } from "bun:test";
import { answering } from "#test/support/answering.ts";
import { model, product } from "#test/support/product.ts";

const put = (path, content = "new") => `await tools.write_file(${JSON.stringify({ path, content })});`;

test("a program's writes are one diff, and nothing is on disk before the answer", async () => {
  const p = product({ a: "old\n" });
  const code = `${put("a")} ${put("b")} await tools.edit_file({ path: "b", old_string: "new", new_string: await tools.read_file({ path: "a" }) + "er" })`;
  const ui = p.terminal([...model([{ code }]).flags, "--preset", "basic", "-A", "ask", "Go"]);
  await ui.shows(/modify a.*-old.*\+new.*create b.*\+newer.*Allow\?/s);
  expect([p.read("a"), p.exists("b")]).toEqual(["old\n", false]);
  ui.type("y\r");
  await ui.shows(/Changed: a, b/);
  expect([p.read("a"), p.read("b")]).toEqual(["new", "newer"]);
});

test("a refusal writes nothing and fails the program, though it catches every error", async () => {
  const p = product();
  const { told, asked } = await answering(
    p,
    `${put("a")} await tools.grep({ pattern: "new" }).catch(() => {}); ${put("b")}`,
    ["n too risky"],
  );
  expect([asked, p.exists("a"), p.exists("b")]).toEqual([1, false, false]);
  expect(told).toMatch(/Error \(denied\).*refused the changes to a.*too risky/s);
});

test("a search or a command gets the review first, and sees the files on disk", async () => {
  const code = `${put("a")} const found = await tools.grep({ pattern: "new" }); ${put("b")}
    return found.length + (await tools.run_shell({ command: "cat b" })).stdout`;
  expect(await answering(product(), code, ["y", "y"])).toMatchObject({ asked: 2, told: "1new\nChanged: a, b" });
});

test("a program that throws still offers what it had staged", async () => {
  const p = product();
  const { told } = await answering(p, `${put("a")} throw new Error("boom")`, ["y"]);
  expect([p.exists("a"), told]).toEqual([true, expect.stringMatching(/boom.*Changed before it failed: a/s)]);
});

test("atomic drops its own staged writes, also across a review", async () => {
  const p = product();
  const failing = (work) => `await atomic(async () => { ${work} throw 1; }).catch(() => {});`;
  const code = put("kept") + failing(put("unseen")) + failing(`${put("undone")} await tools.grep({ pattern: "x" });`);
  const { asked, stdout } = await answering(p, code, ["y"]);
  expect([asked, stdout.includes("create unseen"), ...["kept", "unseen", "undone"].map(p.exists)]).toEqual([
    1,
    false,
    true,
    false,
    false,
  ]);
});

test("a staged move of a link is written before anything is judged through it", async () => {
  const p = product({ "sub/.env.example": "", target: "inside", "../target": "outside" });
  p.link("../target", "sub/link");
  const code =
    'await tools.move_file({ from: "sub/link", to: "link" }); return await tools.read_file({ path: "link" }).catch((e) => e.rule)';
  expect((await answering(p, code, ["y"])).told).toStartWith("workspace-only");
});

test("a file that changed while the review was open is not overwritten", async () => {
  const p = product({ a: "old" });
  const ui = p.terminal([...model([{ code: put("a") }]).flags, "--preset", "basic", "-A", "ask", "Go"]);
  await ui.shows(/Allow\?/);
  p.write({ a: "mine" });
  ui.type("y\r");
  await ui.shows(/failed.*Done/s);
  expect(p.read("a")).toBe("mine");
});
