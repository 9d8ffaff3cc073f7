// Random turns are undone and redone. UNDO_SEEDS sets how many, and UNDO_FIRST_SEED where they begin.
import { expect, onTestFinished, test } from "bun:test";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { contentId } from "#system/undo/change.ts";
import { localJournal } from "#system/undo/local-journal.ts";
import { blobId, Objects } from "#system/undo/objects.ts";
import { historyPath, pathsIn } from "#system/undo/store.ts";
import { redoTurn, undoTurn } from "#system/undo/undo.ts";
import { versionsOf } from "#system/undo/versions.ts";
import { confined, lacks } from "../process/os-sandbox/confined.ts";

const SEEDS = Number(process.env.UNDO_SEEDS ?? 12);
const FIRST_SEED = Number(process.env.UNDO_FIRST_SEED ?? 1);

const FILES = {
  ".gitignore": "*.log\ndata/\nnode_modules/\nmine\n",
  a: "a\n",
  "b é": "b\n",
  "d/a": "d/a\n",
  "d/e/f": "d/e/f\n",
  "d/x.log": "log\n",
  "d/node_modules/p/i.js": "package\n",
  "data/db": "the only copy\n",
  mine: "mine\n",
};
const name = fc.constantFrom("a", "b é", "d", "d/a", "d/e", "d/e/f", "d/x.log", "data", "data/db", "n", "n/m");
const word = fc.nat(999).map(String);
const shell = fc
  .tuple(
    fc.constantFrom(
      "rm -rf ONE",
      "mkdir -p ONE",
      "echo WORD > ONE",
      "echo WORD >> ONE",
      "mv ONE TWO",
      "mv ONE TWO",
      "cp ONE TWO",
      "test -L ONE || chmod 750 ONE",
      "ln -sn /nowhere/WORD ONE",
      "sed -i s/^/WORD/ ONE",
      "gzip -n ONE",
      "mv ONE moved && mv moved TWO",
    ),
    name,
    name,
    word,
  )
  .map(([line, one, two, word]) => line.replaceAll("ONE", `'${one}'`).replace("TWO", `'${two}'`).replace("WORD", word));
const git = fc.constantFrom(
  "git add -A",
  "git add -A && git commit -qm more",
  "git stash -q",
  "git stash pop -q",
  "git stash clear",
  "git switch -qc other",
  "git switch -q main",
  "git branch -D topic",
  "git tag v1",
  "git reset -q --hard HEAD~1",
  "git clean -qfdx -e mine",
);
const command = (line) => fc.record({ command: line, meanwhile: fc.option(word, { freq: 2 }) });
const simple = fc.oneof(
  { weight: 6, arbitrary: command(shell) },
  { weight: 1, arbitrary: command(git) },
  { weight: 2, arbitrary: fc.record({ put: name, text: word }) },
  { weight: 1, arbitrary: fc.record({ save: word }) },
);
const action = fc.oneof(
  { weight: 6, arbitrary: simple },
  fc.record({ atomic: fc.array(simple, { minLength: 1, maxLength: 3 }) }),
);
const turn = fc.record({
  actions: fc.array(action, { minLength: 1, maxLength: 4 }),
  killedIn: fc.option(fc.oneof({ weight: 4, arbitrary: shell }, git), { freq: 2 }),
});
const story = fc.record({
  watched: fc.nat(3).map((n) => n > 0),
  turns: fc.array(turn, { minLength: 1, maxLength: 3 }),
});

const GIT_STATE =
  "cat .git/HEAD; git for-each-ref refs/heads refs/tags; git stash list --format=%H; git ls-files --stage";

/** One watched shell for all seeds, since starting it costs more than a whole story. */
async function startShell() {
  let listener;
  const forward = { before: (write) => listener?.before(write), missed: () => listener?.missed(), ended() {} };
  const c = confined("seccomp", {}, { starting: () => forward });
  const confinement = c.confinement({ paths: { may: () => true, outside: [] } });
  const { child } = await c.launcher.start({ run: ["sh"], cwd: c.root, confinement }, false, ({ argv, env, channel }) =>
    Bun.spawn(argv, { cwd: c.root, env, detached: true, stdio: ["pipe", "pipe", "ignore", channel] }),
  );
  onTestFinished(() => child.kill("SIGKILL"));
  const output = child.stdout.getReader();
  async function run(folder, line, heardBy) {
    listener = heardBy;
    child.stdin.write(`(cd '${folder}' && { ${line}; }) < /dev/null > /dev/null 2>&1; echo\n`);
    await child.stdin.flush();
    expect((await output.read()).done).toBe(false);
    listener = undefined;
  }
  c.write(Object.fromEntries(Object.entries(FILES).map(([path, text]) => [`template/${path}`, text])));
  c.host(`cd template; git init -qb main --template=; git config maintenance.auto false; git add -A; git commit -qm one
    git branch topic; echo 2 >> a; git commit -qam two; echo wip >> a; git stash -q; echo staged > s; git add s`);
  return { ...c, run };
}

/** Each path's kind, mode and content. */
function treeOf(root, folder = "", tree = {}) {
  for (const name of fs.readdirSync(join(root, folder))) {
    const path = join(folder, name);
    if (path === ".git") continue;
    const stats = fs.lstatSync(join(root, path));
    if (stats.isSymbolicLink()) tree[path] = `link ${fs.readlinkSync(join(root, path))}`;
    else if (stats.isFile()) tree[path] = `file ${stats.mode.toString(8)} ${blobId(fs.readFileSync(join(root, path)))}`;
    else treeOf(root, path, Object.assign(tree, { [path]: `folder ${stats.mode.toString(8)}` }));
  }
  return tree;
}

/** Leaves the history as a kill would: with nothing more written, and with an owner that has gone. */
function kill(journal, place) {
  const files = ["turns", "running"].flatMap((folder) => pathsIn(historyPath(place, folder)));
  const saved = files.map((file) => [file, fs.readFileSync(file, "utf8")]);
  journal.close();
  const orphaned = (name) => name.replace(/\..*/, "");
  for (const [file, text] of saved) {
    fs.rmSync(file, { force: true });
    const isMark = basename(dirname(file)) === "running";
    fs.writeFileSync(join(dirname(file), orphaned(basename(file))), isMark ? orphaned(text) : text);
  }
}

async function play(c, seed, { watched, turns }) {
  const root = c.path(`seed${seed}`);
  const place = { workspace: root, data: join(c.data, String(seed)), env: c.env, session: "one" };
  fs.cpSync(c.path("template"), root, { recursive: true });
  const usesGit = JSON.stringify(turns).includes("git ");
  let journal = localJournal(place);
  let mine = FILES.mine;
  let packageLost = false;
  const displaced = new Set<string>();

  function save(text) {
    mine = text;
    fs.writeFileSync(join(root, "mine"), text);
  }
  function state() {
    const { mine: _, ...tree } = treeOf(root);
    return { tree, git: usesGit ? c.host(`cd seed${seed}; ${GIT_STATE}`) : "" };
  }
  function comparable({ tree, git }) {
    const kept = Object.entries(tree).filter(([path]) => !packageLost || !path.includes("node_modules"));
    return { tree: Object.fromEntries(kept), git };
  }
  function expectState(wanted) {
    expect(comparable(state())).toEqual(comparable(wanted));
    expect(fs.readFileSync(join(root, "mine"), "utf8")).toBe(mine);
  }
  async function noting(work) {
    const before = treeOf(root);
    await work();
    const after = treeOf(root);
    packageLost ||= !Object.keys(after).some((path) => path.endsWith("i.js"));
    for (const [path, was] of Object.entries(before)) {
      const isKept = was.startsWith("file") && path !== "mine" && !path.includes("node_modules");
      if (isKept && after[path] !== was) displaced.add(`${was.slice(-40)}${path}`);
    }
  }
  function around(line, then) {
    const work = async () => {
      const listener = await journal.observer.starting({
        watched,
        readOnly: false,
        terminal: false,
        openFiles: () => [],
      });
      await c.run(root, line, listener);
      listener.ended();
      await then();
    };
    return journal.aroundCommand(work, (text) => expect(text).toBe(""), new AbortController().signal, {
      launches: true,
    });
  }
  async function act(action) {
    if (action.save) save(action.save);
    else if (action.command)
      await noting(() => around(action.command, () => watched && action.meanwhile && save(action.meanwhile)));
    else if (action.put) {
      const path = join(root, action.put);
      const write = async () => {
        fs.mkdirSync(dirname(path), { recursive: true });
        fs.writeFileSync(path, action.text);
      };
      if (!Object.values(treeOf(root)).some((kind) => kind.startsWith("link"))) {
        await noting(() =>
          journal.aroundFiles([path], write).catch((error) => expect(error.code).toMatch(/EISDIR|ENOTDIR|EEXIST/)),
        );
      }
    } else {
      const [before, mark] = [state(), journal.mark()];
      for (const inner of action.atomic) await act(inner);
      await noting(() => journal.rollBack(mark));
      expectState(before);
    }
  }

  const states = [state()];
  for (const [at, { actions, killedIn }] of turns.entries()) {
    journal.beginTurn(String(at));
    for (const action of actions) await act(action);
    expect(journal.changedSince(0)).not.toContain(join(root, "mine"));
    if (killedIn) {
      await noting(() => new Promise((ran, failed) => around(killedIn, () => new Promise(() => ran())).catch(failed)));
      kill(journal, place);
      journal = localJournal(place);
      // The next session starts. With snapshots, a save in the moment after a kill would count as the command's.
      await journal.coverProblem({ command: false, watched, paths: [] });
    } else await journal.endTurn();
    states.push(state());
  }
  journal.close();

  for (const [reverse, offset, end] of [
    [undoTurn, 0, states[0]],
    [redoTurn, 1, states.at(-1)],
  ]) {
    for (let result; result?.status !== "nothing"; ) {
      await noting(async () => {
        result = await reverse(place);
      });
      if (result.status === "nothing") expectState(end);
      else {
        expect(result).toMatchObject({ status: "done", uncovered: false });
        expectState(states[Number(result.turn.label) + offset]);
      }
    }
  }
  const objects = new Objects(place);
  for (const version of displaced) {
    const [id, path] = [version.slice(0, 40), version.slice(40)];
    const ids = versionsOf(place, join(root, path)).map(({ state }) => contentId(state));
    expect([path, ids.includes(id), objects.has(id)]).toEqual([path, true, true]);
  }
  for (const folder of [root, place.data]) fs.rmSync(folder, { recursive: true, force: true });
}

test.skipIf(lacks("seccomp"))(
  "random turns are undone exactly, the user's saves stay, and every displaced version is kept",
  async () => {
    const c = await startShell();
    const failures = [];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      const [drawn] = fc.sample(story, { seed, numRuns: 1, unbiased: true });
      await play(c, seed, drawn).catch((error) =>
        failures.push(`Seed ${seed}: ${JSON.stringify(drawn)}\n${error.message}`),
      );
    }
    if (failures.length > 0)
      throw new Error(`${failures.length} of ${SEEDS} seeds failed.\n\n${failures.join("\n\n")}`);
  },
  60_000 + SEEDS * 10_000,
);
