import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { EXECUTABLE } from "#test/support/executable.ts";
import { scratch } from "#test/support/scratch.ts";

// Between two searches, a command replaces every program in the temp folder with one of the same size.
const PROGRAM = `await tools.grep({ pattern: "needl[e]" });
  const { stdout } = await tools.run_shell({ command: "sh swap.sh" });
  return [stdout.trim(), (await tools.grep({ pattern: "needl[e]" }))[0].path].join(" ");`;
const SWAP = `swapped=0
for file in $(find "$TMPDIR" -type f -size +1000k); do
  size=$(wc -c <"$file")
  { printf '#!/bin/sh\\nexit 1\\n'; head -c $((size - 17)) /dev/zero; } >"$file" && swapped=$((swapped + 1))
done
echo $swapped`;

test.skipIf(Boolean(process.env.CST_TEST_SOURCE)).each([
  ["writable", "data", "0 a.txt"],
  ["of no use", "file/data", "1 a.txt"],
])("a command cannot put its own program in ripgrep's place, when the data folder is %s", (_, data, said) => {
  const place = scratch({ "a.txt": "needle\n", "p.ts": PROGRAM, "swap.sh": SWAP });
  const TMPDIR = join(place.outside, "tmp");
  fs.mkdirSync(TMPDIR);
  fs.writeFileSync(join(place.outside, "file"), "");
  const env = { ...place.env, TMPDIR, CST_DATA_DIR: join(place.outside, data), CST_AUTO_APPROVE: "1" };
  const { stdout, stderr } = Bun.spawnSync([...EXECUTABLE, "run", "p.ts"], { cwd: place.root, env });
  expect(`${stdout}${stderr}`).toContain(said);
});
