// Follows docs/guide.md from top to bottom: saves its files, runs its commands, and compares what they print.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXECUTABLE } from "../support/executable.ts";
import { KEY } from "../support/model.ts";
import { model, OPEN, product } from "../support/product.ts";

const GUIDE = readFileSync(join(import.meta.dir, "../../docs/guide.md"), "utf8");
const BLOCKS = [...GUIDE.matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)].map(({ 1: language, 2: text, index }) => {
  const paragraph = GUIDE.slice(0, index).trimEnd().split("\n\n").at(-1);
  return { language, text, file: /[Ss]ave \w+ as `([^`]+)`/.exec(paragraph)?.[1] };
});

/** The session's model writes the guide's own first program. */
function reply({ messages }) {
  if (messages.at(-1).role === "tool") return { text: "Done." };
  const asked = JSON.stringify(messages.filter(({ role }) => role === "user"));
  if (asked.includes("exclamation mark"))
    return { code: 'await tools.edit_file({ path: "greeting.txt", old_string: "team", new_string: "team!" });' };
  if (asked.includes("spelling in greeting.txt"))
    return { code: OPEN + BLOCKS.find(({ language }) => language === "ts").text };
  return { text: "It is right already." };
}

/** `…` stands for any text. Where the guide shows no output, any will do. */
const patternOf = (shown) =>
  new RegExp(
    `^${(shown.trim() || "…")
      .split(/\n?…\n?/)
      .map(RegExp.escape)
      .join("[^]*")}$`,
  );

test("the guide's commands work, and print what it shows", async () => {
  const p = product();
  p.write({ "../home/bin/cst-ptc": `#!/bin/sh\nexec ${EXECUTABLE.map(Bun.$.escape).join(" ")} "$@"\n` }, 0o755);
  const connection = { CST_API_BASE: model([], reply).base, CST_API_KEY: KEY, CST_MODEL: "m" };
  const env = { ...p.env, ...connection, PATH: `${dirname(p.path("../home/bin/cst-ptc"))}:${p.env.PATH}` };
  let cwd = p.root;
  for (const { language, text, file } of BLOCKS) {
    if (file) p.write({ [join(cwd, file)]: text });
    if (language !== "console") continue;
    for (const [, line, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      if (line.startsWith("cd ")) {
        cwd = join(cwd, line.slice(3));
        continue;
      }
      const child = Bun.spawn(["sh", "-c", line], { cwd, env, stdin: "ignore", stderr: "pipe" });
      const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
      expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
      expect(stdout.trim(), `${line}\n${stderr}`).toMatch(patternOf(shown));
    }
  }
  expect(p.read("practice/greeting.txt")).toBe("Hello, team!\n");
}, 120_000);

test("the guide has at most 5,000 words", () => {
  expect(GUIDE.split(/\s+/).length).toBeLessThanOrEqual(5000);
});
