// What the sandbox, the write monitor and the journal add to a command, against the same command run bare.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { benchPlace, median, programTimes, RUNS } from "./measure.ts";

const OPEN = `await tools.create_goal({ objective: "g", todos: ["a"] });`;
const LONG_RUNS = Number(process.env.RUNS ?? 7);

/** In the shell that the product uses. */
function bareMs({ cwd, env }, line) {
  const began = performance.now();
  const { success, stderr } = Bun.spawnSync(["bash", "-c", line], { cwd, env });
  if (!success) throw new Error(`${line}: ${stderr}`);
  return performance.now() - began;
}

/** Pairs of times. The bare command runs while the agent waits for the model, so that a busy spell slows both alike. */
async function inTurns(place, line, runs = RUNS) {
  const call = `const { exitCode, stderr } = await tools.run_shell({ command: ${JSON.stringify(line)} });`;
  const bare = [];
  const reply = () => {
    if (bare.length > runs) return { text: "Done." };
    const run = bare.push(bareMs(place, line));
    return { code: `${run === 1 ? OPEN : ""} ${call} if (exitCode) throw new Error(stderr); return "run${run}"` };
  };
  return (await programTimes(place, reply)).map((watched, at) => ({ watched, bare: bare[at + 1] }));
}

function project(fill) {
  const place = benchPlace();
  const write = (name, text) => {
    mkdirSync(join(place.cwd, name, ".."), { recursive: true });
    writeFileSync(join(place.cwd, name), text);
  };
  write(".gitignore", "node_modules/\n*.o\n/program\n.env\n");
  write(".env", "KEY=1\n");
  fill(write, place);
  bareMs(place, "git init -q; git -c core.bigFileThreshold=1 add .");
  bareMs(place, "git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm files");
  return place;
}

async function overheadMs(files) {
  const place = project((write) => {
    for (let i = 0; i < files; i++) write(`package${i % 40}/folder${i % (files / 25)}/${i}.ts`, `// ${i % 100}\n`);
  });
  const line = "date +%N > package0/folder0/0.ts";
  const overhead = median((await inTurns(place, line)).map(({ watched, bare }) => watched - bare));
  rmSync(place.cwd, { recursive: true });
  return overhead;
}

/** 200 packages of 50 files, as local tarballs, so that nothing is fetched. */
function npmProject() {
  return project((write, place) => {
    const dependencies = {};
    for (let i = 0; i < 200; i++) {
      write("package/package.json", JSON.stringify({ name: `p${i}`, version: "1.0.0" }));
      for (let file = 0; file < 49; file++) write(`package/lib${file % 5}/${file}.js`, `// ${i} ${file}\n`.repeat(400));
      bareMs(place, `mkdir -p packs; tar czf packs/p${i}.tgz package`);
      dependencies[`p${i}`] = `file:packs/p${i}.tgz`;
    }
    rmSync(join(place.cwd, "package"), { recursive: true });
    write("package.json", JSON.stringify({ name: "app", dependencies }));
    write(".npmrc", "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n");
    // In a script, since the guards would ask for the network for a line that names it.
    write("install.sh", "exec npm ci\n");
    bareMs(place, "npm install");
  });
}

function cProject() {
  return project((write) => {
    const headers = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";
    const routine = (name) =>
      `int ${name}(char *s) { int n = 0; while (*s) n += printf("%d", atoi(s++)); return n; }\n`;
    for (let i = 0; i < 60; i++)
      write(`${i}.c`, headers + Array.from({ length: 10 }, (_, n) => routine(`f${i}_${n}`)).join(""));
    write("main.c", "int main(void) { return 0; }\n");
    write("Makefile", "CFLAGS = -O2\nprogram: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) -o $@ $^\n");
  });
}

export async function* figures() {
  const small = await overheadMs(2000);
  yield ["a writing command's overhead, 2,000 files", small, "ms"];
  const large = await overheadMs(200_000);
  yield ["a writing command's overhead, 200,000 files", large, "ms"];
  yield ["  against 2,000 files", (100 * large) / small, "%"];
  for (const [name, make, line] of [
    ["npm ci, 10,000 files", npmProject, "sh install.sh"],
    ["a C build, 61 files", cProject, "make -sB -j2"],
  ] as const) {
    const pairs = await inTurns(make(), line, LONG_RUNS);
    yield [`${name}: bare`, median(pairs.map(({ bare }) => bare)), "ms"];
    yield [`${name}: watched, against bare`, median(pairs.map(({ watched, bare }) => (100 * watched) / bare)), "%"];
  }
}
