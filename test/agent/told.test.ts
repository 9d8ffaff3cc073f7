// What the model is told beside a program's own output.
import { expect, test } from "bun:test";
import { Plan } from "#log/plan.ts";
import { localSurroundings } from "#platform/local/surroundings.ts";
import { lastTold } from "../support/model.ts";
import { model, product } from "../support/product.ts";
import { scratch } from "../support/scratch.ts";

const read = (path) => `await tools.read_file({ path: "${path}" });`;

test("a failed program's results are shown, and later programs use them without making the calls again", async () => {
  const { requests, results, calls } = await product({ a: "heron", b: "egret" }).agent([
    { code: `${read("a")}\n${read("missing")}` },
    { code: `${read("b")} throw new Error("again")` },
    { code: "console.log({ exitCode: 1, stdout: recovered[0], stderr: recovered[1] }); return recovered[2]" },
  ]);
  expect(lastTold(requests[1])).toMatch(/failed: read_file \{"path":"missing"\}\n.*"a"\}\nrecovered\[0\]: "heron"$/s);
  expect(lastTold(requests[3])).toStartWith("exit code 1\n<stdout>\nheron\n</stdout>\n<stderr>\negret\n</stderr>\n");
  expect(results[2].output).toBe("{ exitCode: 1, stdout: 'heron', stderr: 'egret' }\n");
  expect([calls.length, results[2].error.message]).toEqual([3, expect.stringContaining("Make that call again")]);
});

test("@ attaches files through the guards, and leaves other words alone", async () => {
  const p = product({ "a b": "heron\n", "src/c": "1\n2\n3\n4\n", ".env": "TOKEN=egret\n" });
  const { requests, flags } = model([]);
  await p.cli([
    "--headless",
    "--prompt",
    'See @"a b", (@src/c:2-3) and @src. Not @.env, @types/node or me@src',
    ...flags,
  ]);
  expect(lastTold(requests[0])).toMatch(
    /:\n<a b>\nheron\n<\/a b>\n<src\/c:2-3>\n2\n3\n<\/src\/c:2-3>\n<src>\nsrc\/c\n<\/src>\n@\.env is not attached\. [^\n]*$/,
  );
  expect(JSON.stringify(requests)).not.toContain("egret");
});

test("git's state is read from its files", () => {
  const t = scratch({ a: "1\n", b: "1\n", c: "1\n", d: "1\n" });
  const git = "git -c user.name=t -c user.email=t@example.com";
  const sh = (line) => Bun.spawnSync(["sh", "-c", line], { cwd: t.root, env: t.env });
  const now = () => {
    const { facts, changes } = localSurroundings({ folders: { workspace: t.root }, env: t.env });
    return [facts.at(-1), changes()];
  };
  sh(`git init -qb one && git add . && ${git} commit -qm 1 && touch -t 200001010000 d`);
  expect(now()).toEqual(["git branch one", "Unstaged changes so far: none"]);
  sh(`git switch -qc two && echo 2 > a && ${git} commit -qam 2 && git switch -q one && echo 3 > a`);
  sh(`${git} commit -qam 3 && ${git} merge two; echo 4 > b; rm c`);
  expect(now()).toEqual(["git branch one, merge in progress", "Unstaged changes so far: a (conflict), b, c (deleted)"]);
});

test("a goal that is met closes its todos", () => {
  const plan = new Plan(() => {});
  const goal = plan.createGoal("g", "true");
  plan.setTodos([{ content: "a", status: "in_progress" }]);
  plan.setGoal({ ...goal, phase: "complete", proven: true });
  expect(plan.todos).toEqual([{ content: "a", status: "completed" }]);
});
