import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { model, product, until } from "#test/support/product.ts";
import { lacks } from "#test/support/programs.ts";
import { idOf, noticesOf } from "#test/support/sessions.ts";
import { BASIC, caught, task } from "./tasks.ts";

const put = (path, content) => `await tools.write_file(${JSON.stringify({ path, content })});`;
const attempt = (name, check?) => task({ description: name, prompt: `job-${name}`, isolate: true, check });
const jobOf = ({ messages }) => JSON.stringify(messages.filter(({ role }) => role === "user")).match(/job-(\w+)/)?.[1];
/** Each subagent runs its program, and then reports what it was told. */
const playing = (programs) => async (request) => {
  const last = request.messages.at(-1);
  if (!jobOf(request) || last.role === "tool") return { text: last.content };
  const program = programs[jobOf(request)];
  return { code: typeof program === "function" ? await program() : program };
};
const copiesOf = (place) => {
  const folder = join(place.env.HOME, ".cache/cst-ptc/copies");
  return existsSync(folder) ? readdirSync(folder) : [];
};

test("attempts run side by side, the host proves one, and its merge can be undone", async () => {
  const place = product({ value: "0", want: "2" });
  let started = 0;
  const together = (code) => () => {
    started++;
    return until(() => started === 2 && code);
  };
  const otherwise = playing({ a: together(put("value", "1")), b: together(put("value", "2")) });
  const check = "touch made-by-check; cmp value want";
  const code = `const tried = await Promise.all([${attempt("a", check)}, ${attempt("b", check)}]);
    return [tried, await tools.read_file({ path: "value" }), await tools.merge_task({ id: tried[1].id }),
      ${caught("tools.merge_task({ id: tried[0].id })")}, ${caught('tools.merge_task({ id: "9" })')}]`;
  const ran = await place.agent([{ code }], [...BASIC, "-y"], { otherwise });
  const [[a, b], before, merged, clash, unknown] = ran.result.value;
  expect(a).toMatchObject({ proven: false, changed: ["value"], failure: expect.stringContaining("exit code 1") });
  expect([b.proven, before, merged, place.read("value")]).toEqual([true, "0", { paths: ["value"] }, "2"]);
  expect([clash, unknown]).toEqual([
    expect.stringMatching(/Nothing was merged: value/),
    expect.stringMatching(/^invalid/),
  ]);
  const states = ran
    .all("attempt")
    .flatMap(({ id, state, diffs = [] }) => (String(id) === b.id ? `${state} ${diffs.length}` : []));
  expect(states).toEqual(["working 0", "working 1", "checking 1", "proven 1", "merged 0"]);
  expect([place.read(`.agent/sessions/${idOf(ran)}/attempt-${a.id}.diff`), copiesOf(place)]).toEqual([a.diff, []]);
  await place.cli(["undo"]);
  expect(place.read("value")).toBe("0");
});

test.each(["overlay", "clone"])("the rules hold in a copy as %s", async (kind) => {
  const place = product({ "private/pay": "salary", "named/pay": "salary", "spec/a": "kept" });
  place.policy([{ id: "p", decision: "deny", paths: ["private/**", `/${place.root}/named/**`] }]);
  const tries = [
    'tools.read_file({ path: "private/pay" })',
    'tools.read_file({ path: "named/pay" })',
    `tools.read_file({ path: "${place.root}/private/pay" })`,
    'tools.write_file({ path: "spec/a", content: "" })',
    `tools.write_file({ path: "${place.tmp}/outside", content: "" })`,
  ];
  const a = `${caught(`tools.write_file({ path: "${place.root}/real", content: "" })`)};
    return [${tries.map(caught)}].map((told) => told.split(":")[0]).join()`;
  const env = kind === "clone" ? { PATH: "" } : {};
  const flags = [...BASIC, "--protect", "spec/**"];
  const { result } = await place.agent([{ code: `return await ${attempt("a")}` }], flags, {
    otherwise: playing({ a }),
    env,
  });
  expect([result.value.report, place.exists("real")]).toEqual([
    expect.stringContaining(tries.map(() => "denied").join()),
    false,
  ]);
});

test.skipIf(lacks("bwrap"))("in the sandbox, a script works on the copy and sees nothing hidden", async () => {
  const place = product({ "private/pay": "salary", "spec/a": "kept" });
  place.policy([{ id: "p", decision: "deny", paths: ["private/**"] }]);
  const script = `cat ../private/pay; echo changed > ../spec/a; echo made > ${place.root}/made; git init -q ..`;
  const a = `${put("new/go.sh", script)} return await tools.run_shell({ command: "sh go.sh", cwd: "new" })`;
  const flags = [...BASIC, "--protect", "spec/**"];
  const { result } = await place.agent([{ code: `return await ${attempt("a")}` }], flags, {
    otherwise: playing({ a }),
  });
  expect(result.value.report).not.toContain("salary");
  expect([result.value.changed, ["made", "new", ".git"].filter(place.exists)]).toEqual([["made", "new/go.sh"], []]);
});

test("the ask mode asks at the merge, and not in the copy", async () => {
  const place = product();
  const code = `const { id, changed } = await ${attempt("a")}; return [changed, ${caught("tools.merge_task({ id })")}]`;
  const { result } = await place.agent([{ code }], [...BASIC, "-A", "ask"], {
    otherwise: playing({ a: put("a", "x") }),
  });
  expect([result.value, place.exists("a")]).toEqual([[["a"], expect.stringMatching(/^denied/)], false]);
});

test("in the ask mode, an attempt shows as merged once the review is approved", async () => {
  const place = product();
  const code = `await tools.merge_task({ id: (await ${attempt("a")}).id })`;
  const { flags } = model([{ code }], playing({ a: put("a", "x") }));
  const terminal = place.terminal([...flags, ...BASIC, "-A", "ask", "--typecheck", "off", "--plain", "Go"]);
  await terminal.shows(/Write these changes/);
  expect(terminal.screen()).not.toContain("] merged");
  terminal.type("y\r");
  await terminal.shows(/\] merged/);
  expect(place.read("a")).toBe("x");
});

test("after a kill no copy is left, and a resumed session runs only the attempt that had not finished", async () => {
  const place = product();
  const code = `for (const { id } of [await ${attempt("a")}, await ${attempt("b")}]) await tools.merge_task({ id })`;
  const first = model([{ code }], playing({ a: put("a", "1"), b: () => new Promise(() => {}) }));
  const { child } = place.start(["--headless", "--prompt", "Go", ...first.flags, ...BASIC]);
  await until(() => first.requests.some((request) => jobOf(request) === "b"));
  expect(copiesOf(place)).toHaveLength(1);
  child.kill("SIGKILL");
  await until(() => copiesOf(place).length === 0);
  const ran = await place.agent([{ code }], ["-c"], { otherwise: playing({ b: put("b", "2") }) });
  expect([ran.requests.flatMap((request) => jobOf(request) ?? []), place.read("a"), place.read("b")]).toEqual([
    ["b", "b"],
    "1",
    "2",
  ]);
  expect(noticesOf(ran)).toContain("Attempt 1 had finished");
});

test("one is stopped alone, and the other goes on", async () => {
  const place = product();
  const code = `return (await Promise.all([${attempt("a")}, ${attempt("b")}])).map((one) => one.failure ?? one.changed[0])`;
  const { flags, requests } = model([{ code }], playing({ a: () => new Promise(() => {}), b: put("kept", "") }));
  const terminal = place.terminal([...flags, ...BASIC, "-y", "Go"], {
    env: { TERM: "xterm-256color", CST_ATTEMPTS: "1" },
  });
  await until(() => requests.some((request) => jobOf(request) === "a"));
  terminal.type("/agents stop 1");
  await terminal.shows(/stop 1/);
  terminal.type("\r");
  await until(() => requests.length === 5);
  expect(requests.at(-1).messages.at(-1).content).toMatch(/The user stopped it.*kept/s);
});

test("--worktree gives a session a branch, with the uncommitted and the ignored files", async () => {
  const place = product({ a: "1", ".gitignore": "deps\n", "deps/d": "d" });
  const git = (line, cwd = place.root) => Bun.spawnSync(["sh", "-c", line], { cwd }).stdout.toString();
  expect((await place.cli(["run", "-", "--worktree", "fix"])).stderr).toContain("needs a git repository");
  git("git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm one && echo 2 > a");
  const read = 'return await Promise.all(["a", "deps/d", "b"].map((path) => tools.read_file({ path })))';
  expect(await place.value(put("b", "b") + read, ["--worktree", "fix"])).toEqual(["2\n", "d", "b"]);
  expect(await place.value(read, ["--worktree", "fix"])).toEqual(["2\n", "d", "b"]);
  expect([git("git status -sb", `${place.root}.worktrees/fix`), place.exists("b")]).toEqual([
    "## fix\n M a\n?? b\n",
    false,
  ]);
  git("git remote add origin /nowhere && git update-ref refs/remotes/origin/theirs HEAD");
  expect(await place.value(put("b", "b") + read, ["--worktree", "theirs"])).toEqual(["1", "d", "b"]);
  expect(git("git status -sb", `${place.root}.worktrees/theirs`)).toStartWith("## theirs...origin/theirs");
  expect((await place.cli(["run", "-", "--worktree", "../out"])).code).toBe(2);
});
