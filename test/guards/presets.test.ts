import { expect, test } from "bun:test";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { command, guarded, read, remove, write } from "../support/chain.ts";

const decisions = (g, effects, options?) =>
  effects.map((effect) => g.judge(typeof effect === "string" ? command(effect) : effect, options).decision).join(" ");

test("every preset has a title in English and in Chinese", () => {
  for (const { title } of BUILTIN_PRESETS.values())
    expect(title).toEqual({ en: expect.stringMatching(/\w/), zh: expect.stringMatching(/\p{Script=Han}/u) });
});

test("readonly refuses every change, even under yolo", () => {
  const g = guarded({ presets: ["readonly"] });
  expect(
    decisions(g, [write("a"), remove("a"), "make", "ls > a", "$X", read("a"), "git log | head"], { mode: "yolo" }),
  ).toBe("deny deny deny deny deny allow allow");
});

test("review runs commands only where the workspace can be kept read-only", () => {
  const g = guarded({ presets: ["review"] });
  const options = { mode: "yolo", sandbox: "hides-from-all" };
  expect(decisions(g, [write("a"), "touch a", "npm test", "npm test > /tmp/log"], options)).toBe(
    "deny deny allow allow",
  );
  expect(g.judge(command("npm test"), options).sandboxed).toBe(true);
  expect(decisions(g, ["npm test", "git diff"])).toBe("deny allow");
});

test("allowlist runs its programs and the workspace's scripts unasked, and a user's allow adds to them", () => {
  const g = guarded({
    presets: ["allowlist"],
    policy: { rules: [{ id: "mine", decision: "allow", commands: ["npm test"] }] },
  });
  g.write({ "build.sh": "", "../outside/x.sh": "" }, 0o755);
  expect(decisions(g, ["make -j4", "./build.sh", "sh build.sh", "bash -c make", "find . -name a", "npm test"])).toBe(
    "allow allow allow allow allow allow",
  );
  const refused = [
    "rm a",
    "env rm a",
    "find . -delete",
    "python3 -c 1",
    "sh",
    "../outside/x.sh",
    "sudo make",
    "LD_PRELOAD=a make",
    "npm publish",
  ];
  expect(decisions(g, refused, { mode: "yolo" })).toBe(refused.map(() => "deny").join(" "));
});

test("a user's own default is not lifted by the allowlist", () => {
  const g = guarded({
    presets: ["allowlist"],
    policy: { rules: [{ id: "mine", decision: "deny", default: true, commands: ["make deploy"] }] },
  });
  expect(decisions(g, ["make deploy", "make"])).toBe("deny allow");
});

test("verified keeps the tests that exist, and takes new ones", () => {
  const g = guarded({ presets: ["verified"], files: { "test/a.js": "", "src/b.test.ts": "", "src/b.ts": "" } });
  const effects = [write("test/a.js"), remove("src/b.test.ts"), "rm -r src", write("test/new.js"), write("src/b.ts")];
  expect(decisions(g, effects, { mode: "yolo" })).toBe("deny deny deny allow allow");
});

test.each(["readonly", "review"])("%s keeps memory as it is", (preset) => {
  const g = guarded({ presets: [preset] });
  expect(["memory_set", "memory_get"].map((tool) => g.judge([], { tool }).decision)).toEqual(["deny", "allow"]);
});
