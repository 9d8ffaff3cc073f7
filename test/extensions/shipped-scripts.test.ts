import { expect, test } from "bun:test";
import { model, product } from "../support/product.ts";

const put = (path, content) => ({ code: `await tools.write_file(${JSON.stringify({ path, content })})` });

/** `act` gives a subagent's first reply, from all that it was told. */
async function run(place, name, inputs, act) {
  const { flags, requests } = model([], ({ messages }) =>
    messages.at(-1).role === "tool" ? { text: "Did it." } : act(JSON.stringify(messages.slice(1))),
  );
  const given = Object.entries(inputs).flatMap((pair) => ["--input", pair.join("=")]);
  return { ...(await place.json(["run", name, ...given, ...flags, "-y", "--typecheck", "off"])), requests };
}

test("best-of-n merges the smallest change that passes", async () => {
  const p = product({ value: "0\n" });
  const { result } = await run(p, "best-of-n", { task: "Make it 2", check: "grep -q 2 value" }, (told) =>
    put("value", told.includes("smallest") ? "1\n" : told.includes("root cause") ? "2\nand\nmore\n" : "2\n"),
  );
  expect([result.value, p.read("value")]).toEqual([expect.stringMatching(/^2 of 3 passed.*value/), "2\n"]);
});

test("migrate merges the files that pass, and fails naming the others", async () => {
  const p = product({ "it's.txt": "old", "b.txt": "old" });
  const { result, code } = await run(
    p,
    "migrate",
    { change: "Renew", files: "*.txt", check: "grep -q new {}" },
    (told) => (told.includes("for b.txt") ? put("b.txt", "wrong") : put("it's.txt", "new")),
  );
  expect([code, p.read("it's.txt"), p.read("b.txt")]).toEqual([1, "new", "old"]);
  expect(result.error.message).toMatch(/Migrated 1 of 2 files.*\nb\.txt: the check fails/);
});

test("fix-until goes on until the check passes, and tells each round of the last", async () => {
  const p = product({ value: "0" });
  const { result } = await run(p, "fix-until", { check: "grep -q 2 value" }, (told) =>
    put("value", told.includes("Did it.") ? "2" : "1"),
  );
  expect([result.value, p.read("value")]).toEqual([expect.stringContaining("Rounds of fixing: 2"), "2"]);
});

test("second-opinion keeps apart the findings that hold and those that do not", async () => {
  const p = product({ "a.js": "old\n" });
  const commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm a";
  Bun.spawnSync(["sh", "-c", commit], { cwd: p.root, env: p.env });
  p.write({ "a.js": "heron\n" });
  const findings = ["leak", "typo"].map((problem, at) => ({ path: "a.js", line: at + 1, problem }));
  const { result, requests } = await run(p, "second-opinion", {}, (told) => ({
    text: JSON.stringify(told.includes("refute") ? { real: told.includes("typo"), reason: "I looked." } : { findings }),
  }));
  expect(JSON.stringify(requests[0])).toContain("+heron");
  expect(result.value).toBe("Confirmed: a.js:2: typo\n  I looked.\nDisputed: a.js:1: leak\n  I looked.");
});
