// A real host from npm with a scripted model. It runs in a network namespace that has only loopback, with a scratch
// home and a scratch /etc, so it sees none of this machine's settings. Needs Linux and bubblewrap.
import { onTestFinished } from "bun:test";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { shellLine } from "#guards/shell/quoting.ts";
import { EXECUTABLE } from "#test/support/executable.ts";
import { product } from "#test/support/product.ts";

/** Free, since the namespace is new. */
const PORT = 18080;
export const BASE = `http://127.0.0.1:${PORT}`;

export function isolated(files = {}) {
  const place = product({ ...files, "../bin/cst-ptc": `#!/bin/sh\nexec ${shellLine(EXECUTABLE)} "$@"\n` });
  const [bin, etc] = ["bin", "etc"].map((name) => join(dirname(place.root), name));
  fs.chmodSync(join(bin, "cst-ptc"), 0o755);
  fs.mkdirSync(etc, { recursive: true });
  for (const name of ["passwd", "group", "hosts", "alternatives"])
    fs.cpSync(`/etc/${name}`, join(etc, name), { recursive: true, verbatimSymlinks: true });
  Bun.spawnSync(["git", "init", "-q"], { cwd: place.root, env: place.env });

  async function inside(argv, { env = {}, stdin = "" } = {}) {
    const namespace = ["bwrap", "--dev-bind", "/", "/", "--bind", etc, "/etc", "--unshare-net", "--die-with-parent"];
    const child = Bun.spawn([...namespace, ...argv], {
      cwd: place.root,
      env: { ...place.env, PATH: `${bin}:${place.env.PATH}`, DO_NOT_TRACK: "1", ...env },
      stdin: Buffer.from(stdin),
      stderr: "pipe",
    });
    onTestFinished(() => child.kill());
    const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    if (code !== 0) throw new Error(`${argv.join(" ")} exited ${code}: ${stdout}${stderr}`);
    return stdout;
  }

  /** The model's requests. */
  async function drive(argv, steps, env) {
    const stdin = JSON.stringify({ argv, steps, port: PORT });
    const ran = JSON.parse(await inside([process.execPath, join(import.meta.dir, "inside.ts")], { env, stdin }));
    if (ran.code !== 0) throw new Error(`${argv[0]} exited ${ran.code}: ${ran.stdout}${ran.stderr}`);
    return ran.requests;
  }
  return { ...place, drive, own: (...args) => inside(["cst-ptc", ...args]) };
}
