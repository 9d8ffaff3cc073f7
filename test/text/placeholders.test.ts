import { expect, test } from "bun:test";
import { OPEN, product } from "#test/support/product.ts";
import { mask, refusePlaceholders } from "#text/placeholders.ts";

const OLD = 'KEY = "sk-0123456789"\r\nX = 1\r\n';

test.each([mask("key"), mask("GitHub token"), mask("DATABASE_URL")])("%s does not replace a secret", (shown) => {
  expect(() => refusePlaceholders("f", OLD, `API_KEY = "${shown}"\nX = 2\n`)).toThrow("lose the real value in f");
});

test("a mask may be added on a line of its own, kept where it is, or written to a new file", () => {
  expect(() => refusePlaceholders("f", OLD, `${OLD}# logs show [key hidden]\n`)).not.toThrow();
  expect(() => refusePlaceholders("f", "a [key hidden]\nb\n", "c [key hidden]\n")).not.toThrow();
  expect(() => refusePlaceholders("f", "", "[key hidden]")).not.toThrow();
});

test("no file tool writes a mask over a file's text", async () => {
  const p = product({ f: "key = secret\n" });
  const patch = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-key = secret\n+key = [key hidden]\n";
  const errors = await p.value(`${OPEN}
    const tried = (call: Promise<unknown>) => call.then(() => "ran", (error: any) => error.message);
    return [
      await tried(tools.write_file({ path: "f", content: "key = [key hidden]" })),
      await tried(tools.edit_file({ path: "f", old_string: "secret", new_string: "[key hidden]" })),
      await tried(tools.edit_file({ path: "f", old_string: "key = [key hidden]", new_string: "" })),
      await tried(tools.apply_patch({ patch: ${JSON.stringify(patch)} })),
    ];`);
  expect(errors).toEqual(Array(4).fill(expect.stringContaining("in place of a secret")));
  expect(p.read("f")).toBe("key = secret\n");
});

test("output that was cut is flagged, and is not written over a file", async () => {
  const p = product({ f: "1\n700000\n" });
  const code = `${OPEN}
    const [small, large] = [await tools.run_shell({ command: "seq 3" }), await tools.run_shell({ command: "seq 1400000" })];
    const error = await tools.write_file({ path: "f", content: large.stdout }).catch((error: any) => error.message);
    return ["truncated" in small, large.truncated, error];`;
  expect(await p.value(code, ["-y"])).toEqual([false, true, expect.stringContaining("output that was cut")]);
  expect(p.read("f")).toBe("1\n700000\n");
});
