// What a private copy costs, in a repository of which four fifths are node_modules.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { openCopy } from "#system/copy/open-copy.ts";
import { benchPlace, median, programMs, RUNS, repeat } from "./measure.ts";

const TRIES = Math.min(RUNS, 7);
const attempt = (more) => `await tools.task({ description: "a", prompt: "Try", isolate: true${more} })`;

export async function* figures() {
  for (const count of [2000, 50_000]) {
    const place = benchPlace();
    plant(place.cwd, count);
    const files = `${count.toLocaleString("en")} files`;
    for (const [kind, env, tries] of [
      ["overlay", place.env, TRIES],
      ["clone", { ...place.env, PATH: "" }, 1],
    ]) {
      const costs = await (tries > 1 ? repeat(() => cost(place, env), tries) : [await cost(place, env)]);
      yield [`a copy is ready: ${kind}, ${files}`, median(costs.map(({ ms }) => ms)), "ms"];
      yield ["  disk", median(costs.map(({ kilobytes }) => kilobytes)), "KB"];
    }
    yield [`a whole attempt that only answers, ${files}`, await attemptMs(place, attempt("")), "ms"];
    yield ["  with a check that writes a file", await attemptMs(place, attempt(', check: "touch made"')), "ms"];
  }
}

function attemptMs(place, code) {
  const isSubagent = ({ messages }) => JSON.stringify(messages).includes("private copy of the workspace");
  let programs = 0;
  const reply = (request) => (isSubagent(request) || programs++ > TRIES ? { text: "Done." } : { code });
  return programMs(place, reply, TRIES, ["--preset", "basic"]);
}

async function cost({ cwd, env: { HOME } }, env) {
  const environment = environmentOf(findFolders(cwd, env));
  const began = performance.now();
  const copy = await openCopy({ environment, env });
  const ms = performance.now() - began;
  const kilobytes = Number.parseInt(Bun.spawnSync(["du", "-sk", join(HOME, ".cache/cst-ptc/copies")]).stdout, 10);
  await copy.remove();
  return { ms, kilobytes };
}

function plant(root, count) {
  for (let at = 0; at < count; at++) {
    const folder = join(root, at < count / 5 ? "src" : "node_modules", `part${Math.floor(at / 50)}`);
    if (at % 50 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${at}.js`), `export const value = ${at % 50};\n`);
  }
  writeFileSync(join(root, ".gitignore"), "node_modules\n");
  Bun.spawnSync(["sh", "-c", "git init -q && git add -A"], { cwd: root });
}
