import { expect, test } from "bun:test";
import { withContents } from "#guards/path-effects.ts";
import { command, guarded } from "../support/chain.ts";

/** Every folder holds a hundred more, without end. */
function contentsOf(path) {
  const entries = Array.from({ length: 100 }, (_, i) => ({ name: `d${i}`, kind: "folder" }));
  const machine = { home: "/home/me", list: () => entries };
  return withContents({ kind: "path", access: "delete", path, real: path, folder: true }, machine);
}

test("a folder too large to check is refused, and one that holds the home folder sooner", () => {
  expect(() => contentsOf("/ws/data")).toThrow("over 100000 entries");
  for (const path of ["/", "/home/me"]) expect(() => contentsOf(path)).toThrow("all of the user's files");
});

test("installed packages of any size are judged by their upper levels", () => {
  const paths = contentsOf("/ws/node_modules").map(({ path }) => path);
  expect(paths).toContain("/ws/node_modules/d99");
  expect(paths.length).toBeLessThan(6000);
});

test("a recursive grep asks only when its --include could reach a secret", () => {
  const g = guarded({ files: { ".env": "", "a.ts": "" } });
  const options = ["--include=*.ts", "--include='*.'{ts,js}", "", "--include='.e*'", "--exclude=x --include=*.ts"];
  const decisions = options.map((option) => g.judge(command(`grep -r x . ${option}`)).decision);
  expect(decisions).toEqual(["allow", "allow", "ask", "ask", "ask"]);
});
