// Installs the package with npm outside the checkout, from a packed tarball and from a git URL, and runs the demo.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { name, version } from "#package.json";
import { compile } from "./compile.ts";
import { ROOT } from "./generate/emit.ts";
import { packLibrary } from "./pack-library.ts";

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "cst-ptc-installs-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** A user's shell has neither npm's settings for this script nor the checkout's tools. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_(?!config_(registry|cache|userconfig)$)/.test(key)),
  ),
  PATH: process.env.PATH?.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};

function succeed(cwd: string, program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  if (status === 0) return stdout;
  throw new Error(`${program} ${args.join(" ")} failed:\n${error?.message ?? stdout + stderr}`);
}

function tryCommand(command: string): void {
  // Once through Node, and once without.
  if (!succeed(scratch, command, "--version").includes(version)) throw new Error(`${command} is another version.`);
  if (!fs.realpathSync(command).endsWith("/dist/cst-ptc")) throw new Error(`${command} still starts Node.`);
  tryDemo(command);
}

function tryDemo(command: string): void {
  if (!succeed(scratch, command, "demo").includes("Proven")) throw new Error(`${command} demo proved nothing.`);
}

const install = (cwd: string, ...args: string[]) =>
  succeed(cwd, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...args);

function globally(source: string, folder: string): void {
  install(folder, "--global", "--prefix", folder, source);
  tryCommand(join(folder, "bin", name));
}

function inProject(source: string, folder: string): void {
  fs.writeFileSync(join(folder, "package.json"), "{}");
  install(folder, source);
  tryCommand(join(folder, "node_modules", ".bin", name));
  succeed(folder, "node", "--input-type=module", "--eval", `import { createGuard } from "${name}/guards";`);
}

/** A repository of the files as they stand: the checkout may be shallow, have changes, or have no history at all. */
function snapshot(): string {
  const repository = join(scratch, "repository.git");
  succeed(scratch, "git", "init", "--bare", repository);
  const identity = ["-c", `user.name=${name}`, "-c", "user.email=", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]) =>
    succeed(ROOT, "git", `--git-dir=${repository}`, "--work-tree=.", ...identity, ...args);
  git("add", "--all");
  git("commit", "--no-verify", "--message=Snapshot");
  return `git+${pathToFileURL(repository)}`;
}

const tarball = join(scratch, `${name}-${version}.tgz`);
const url = snapshot();
const trials = [
  [tarball, globally],
  [tarball, inProject],
  [url, globally],
  // Each install from git builds anew, so this one waits to be asked for.
  ...(process.argv.includes("--all") ? [[url, inProject] as const] : []),
] as const;

const host = fs.mkdtempSync(join(scratch, "host-"));
fs.writeFileSync(join(host, "package.json"), "{}");
install(host, await packLibrary(scratch));
const imports = ["", "/guards", "/guards/pi", "/code-mode"].map((entry) => `import "${name}-guards${entry}";`);
succeed(host, "node", "--input-type=module", "--eval", imports.join(""));
console.log("Installed and ran: the library alone");

await compile(join(scratch, "bytecode"), { form: "bytecode" });
tryDemo(join(scratch, "bytecode"));
console.log("Built and ran: the bytecode that other platforms get");

succeed(ROOT, "npm", "pack", "--pack-destination", scratch);
for (const [source, way] of trials) {
  const folder = fs.mkdtempSync(join(scratch, "trial-"));
  way(source, folder);
  fs.rmSync(folder, { recursive: true });
  console.log(
    `Installed and ran: ${source === url ? "git URL" : "tarball"}, ${way === globally ? "globally" : "in a project"}`,
  );
}
