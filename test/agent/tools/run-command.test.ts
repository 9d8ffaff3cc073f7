import { expect, test } from "bun:test";
import { product } from "#test/support/product.ts";

const FILES = { "a.txt": "one\n", "b.txt": "two\n", ".env": "SECRET=1\n" };
const call = (command, args?) => `(await tools.run_command(${JSON.stringify({ command, args })})).stdout`;

test("a command's own pipes and globs go to the shell, and its args stay literal", async () => {
  const calls = [
    call("cat *.txt | wc", ["-l"]),
    call("ls *.txt"),
    call("echo", ["*.txt", "|", "$HOME"]),
    call("ls a* && echo", ["*; id"]),
  ];
  expect(await product(FILES).value(`return [${calls}]`)).toEqual([
    "2\n",
    "a.txt\nb.txt\n",
    "*.txt | $HOME\n",
    "a.txt\n*; id\n",
  ]);
});

test("each part of such a line passes the guards", async () => {
  const { calls } = await product(FILES).run(call("cat .e* | head"));
  expect(calls).toMatchObject([{ decision: "deny", rule: "secrets" }]);
});

test("the production preset runs what reads, and no build tool or script", async () => {
  const place = product({ ...FILES, "go.sh": "" });
  const decision = async (line) => (await place.run(call(line), ["--preset", "production"])).calls[0].decision;
  expect(await Promise.all(["cat a.txt | sort", "make", "./go.sh"].map(decision))).toEqual(["allow", "deny", "deny"]);
});
