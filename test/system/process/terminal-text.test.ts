import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { Screen } from "#system/process/terminal/screen.ts";
import { Typing } from "#system/process/terminal/typing.ts";

const SEEDED = { seed: 1, numRuns: 200 };

function shown(...chunks) {
  let scrolled = "";
  const screen = new Screen({ cols: 20, rows: 4 }, (text) => {
    scrolled += text;
  });
  for (const chunk of chunks) screen.write(chunk);
  return scrolled + screen.take();
}

describe("the screen", () => {
  test.each([
    ["\x1b[1;32mok\x1b[0m\r\n", "ok\n"],
    ["\x1b]0;title\x07a\x1b]8;;link\x1b\\b\x1b(B", "ab"],
    ["10%\r50%\r\x1b[Kdone\r\n", "done\n"],
    ["a 1\r\nb 1\r\n\x1b[2Aa 2\r\nb 2\r\n", "a 2\nb 2\n"],
    ["ab\b \bc\td", "ac\td"],
    ["old\x1b[2J\x1b[Hnew", "old\nnew"],
    [`${"x".repeat(20)} \ry`, `${"x".repeat(20)}y`],
  ])("shows %j as %j", (output, text) => {
    expect(shown(output)).toBe(text);
  });

  test("shows the same clean text however the output is cut", () => {
    const pieces = fc.constantFrom("ab", "\r", "\n", "\b", "\x1b[31m", "\x1b[A", "\x1b[2K", "\x1b]0;t\x1b\\", "\x1b=");
    const property = fc.property(fc.array(pieces), fc.nat(40), (parts, at) => {
      const output = parts.join("");
      expect(shown(output.slice(0, at), output.slice(at))).toBe(shown(output));
      expect(shown(output)).toMatch(/^[ab \n]*$/);
    });
    fc.assert(property, SEEDED);
  });
});

describe("typing at a shell", () => {
  function after(inputs, last) {
    const typing = new Typing();
    for (const input of inputs) typing.typed(input, false);
    return typing.commands(last, false);
  }

  test.each(["a \\\n", "a |\n", "echo 'a\n", "if a; then\n", "cat <<E\nx\n", "f()\n"])("%j is continued", (open) => {
    expect(after([`cd x\n${open}`], "b\n")).toEqual([`${open}b\n`]);
  });

  test.each(["a\n", "a\r", "echo )\n", "cat <<E\nx\nE\n", "# it's\n", "\n"])("%j is over", (finished) => {
    expect(after([finished], "b\n")).toEqual(["b\n"]);
  });

  test("what is typed ahead is also seen behind a cd that is still to come", () => {
    const typing = new Typing();
    typing.typed("make && cd private\n", false);
    expect(typing.commands("cat a\n", true)).toContain("cd private\ncat a\n");
    expect(typing.commands("cat a\n", false)).toEqual(["cat a\n"]);
  });

  test("a command is seen whole wherever it is cut", () => {
    const command = "git pu\\\nsh 'a\nb' --force\n";
    const cut = fc.integer({ min: 1, max: command.length - 1 });
    const property = fc.property(cut, cut, (a, b) => {
      const [first, second] = [Math.min(a, b), Math.max(a, b)];
      expect(after([command.slice(0, first), command.slice(first, second)], command.slice(second))).toContain(command);
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    "a\t",
    "a\b",
    "a\x7f",
    "\x1b[A",
    "\x12",
    "a\x15b",
    "a\x03b",
    "!!\n",
    "echo \"'!a'\"\n",
    "^a^b\n",
    "fc -s\n",
  ])("%j is refused", (input) => {
    expect(() => after([], input)).toThrow(/plain text|history/);
  });

  test.each(["echo 'a!b'\n", 'echo "hi!"\n', "[ ! -e a ] && [ a != b ]\n", "kill $!;\n", "\x03", "\x04", "\x1a"])(
    "%j is accepted",
    (input) => {
      expect(() => after([], input)).not.toThrow();
    },
  );

  test("history is refused when it comes in pieces, and so is a line that the terminal would cut", () => {
    expect(() => after(["!"], "!\n")).toThrow("history");
    expect(() => after([], "a".repeat(5000))).toThrow("too long");
  });
});
