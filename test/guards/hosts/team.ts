import { onTestFinished } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "#test/support/scratch.ts";

export const REPOSITORY = join(import.meta.dir, "../../..");

export const POLICY = `rules:
  - { id: no-publish, decision: deny, commands: [npm publish], reason: Releases go through CI. }
  - { id: ask-deploy, decision: ask, commands: [make deploy], reason: It goes live. }
  - { id: test-first, decision: deny, commands: [git commit], unless: { passed: [npm test] }, reason: Test first. }
  - { id: no-leak, decision: deny, commands: [curl], after: { read: [customers.csv] }, reason: Customer data was read. }
`;

/** A workspace with the team's policy, which is this process's folder and home until the test ends. */
export function team(files = {}) {
  const place = scratch({ ".agent/policy.yaml": POLICY, "customers.csv": "name\n", ...files });
  const folders = { CST_CONFIG_DIR: place.config, CST_DATA_DIR: place.data };
  const before = { ...process.env };
  Object.assign(process.env, folders);
  process.chdir(place.root);
  onTestFinished(() => {
    process.chdir(REPOSITORY);
    // A test may call this twice, and the second call must not put the first one's folders back.
    if (before.CST_CONFIG_DIR?.startsWith(dirname(dirname(place.root)))) return;
    for (const name of Object.keys(folders)) {
      if (before[name] === undefined) delete process.env[name];
      else process.env[name] = before[name];
    }
  });
  return place;
}

/** The first block of code under a heading of the adapters' page. */
export function example(heading) {
  const page = fs.readFileSync(join(REPOSITORY, "docs/embedding/adapters.md"), "utf8");
  return /```\w+\n(.*?)```/s.exec(page.split(`\n## ${heading}\n`)[1])[1];
}

/** Runs that example against the source, with `given` in scope, and gives its exports and the variables `wanted`. */
export async function runExample(heading, place, given = {}, wanted = []) {
  const code = example(heading).replace(/"cst-ptc\/guards\/(.+?)"/, (_, name) =>
    JSON.stringify(join(REPOSITORY, "guards/hosts", `${name}.ts`)),
  );
  const file = join(place.outside, "example.mjs");
  fs.writeFileSync(file, `const { ${Object.keys(given)} } = globalThis.given;\n${code}\nexport { ${wanted} };`);
  globalThis.given = given;
  return import(file).finally(() => delete globalThis.given);
}
