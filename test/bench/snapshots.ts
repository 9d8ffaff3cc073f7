import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { localJournal } from "#system/undo/local-journal.ts";
import { benchPlace, median, repeat } from "./measure.ts";

async function ms(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function* figures() {
  const { cwd, env } = benchPlace();
  for (let folder = 0; folder < 2000; folder++) {
    const path = join(cwd, `package${folder % 40}`, `folder${folder}`);
    mkdirSync(path, { recursive: true });
    for (let file = 0; file < 25; file++) writeFileSync(join(path, `${file}.ts`), `// ${folder} ${file}\n`.repeat(40));
  }
  writeFileSync(join(cwd, ".gitignore"), "node_modules/\n*.log\n");
  const git = (...args) => Bun.spawnSync(["git", ...args], { cwd, env });
  git("init");
  git("-c", "core.bigFileThreshold=1", "add", ".");
  git("-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0", "commit", "-qm", "files");

  const session = () => localJournal({ workspace: cwd, data: join(env.HOME, "data"), session: "bench", env });
  const edit = async () => writeFileSync(join(cwd, "package0/folder0/0.ts"), String(Math.random()));
  const refuse = (text) => {
    throw new Error(text);
  };
  const command = (journal) => ms(() => journal.aroundCommand(edit, refuse, new AbortController().signal));
  const journal = session();
  yield ["50,000 files: the first command ever", await command(journal), "ms"];
  yield ["50,000 files: a later session's first command", await command(session()), "ms"];
  // In turns, so that both meet the same load. A command takes two snapshots.
  const pairs = await repeat(async () => [await ms(() => git("status")), (await command(journal)) / 2], 9);
  yield ["50,000 files: git status", median(pairs.map(([status]) => status)), "ms"];
  yield ["50,000 files: a warm snapshot", median(pairs.map(([, snapshot]) => snapshot)), "ms"];
}
