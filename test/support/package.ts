import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import manifest from "#package.json";

export const ROOT = join(import.meta.dir, "..", "..");

/** Its output, if it succeeds. */
export function succeed(argv, cwd, env = process.env) {
  const { exitCode, stdout, stderr } = Bun.spawnSync(argv, { cwd, env });
  if (exitCode !== 0) throw new Error(`${argv.join(" ")} exited with ${exitCode}:\n${stdout}${stderr}`);
  return stdout.toString();
}

/**
 * A project outside the checkout, with the package packed and installed in it. The caller removes `folder`.
 * The executable is left out, as it takes long to pack: scripts/check-installs.ts tries the whole package.
 */
export function installedPackage() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cst-ptc-host-")));
  const copy = join(folder, "packed");
  for (const file of ["package.json", "README.md", "LICENSE", ...manifest.files]) {
    if (!file.startsWith("dist/cst-ptc")) fs.cpSync(join(ROOT, file), join(copy, file), { recursive: true });
  }
  // npm 10 runs `prepare` even with --ignore-scripts.
  fs.writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const [packed] = JSON.parse(succeed(["npm", "pack", "--json", "--pack-destination", folder], copy));
  fs.writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  succeed(["npm", "install", "--offline", "--no-audit", "--no-fund", `./${packed.filename}`], folder);
  return { folder, packed };
}
