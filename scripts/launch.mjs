// Behind `npm start`, `npm test`, `npm pack` and the other scripts that need a build. It needs only Node: it installs
// and builds whatever is out of date, then hands over.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism } from "node:os";
import { basename, delimiter, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { handOver } from "./hand-over.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const windows = process.platform === "win32";
// Bun's package uses this name on every system.
const bun = join(root, "node_modules", "bun", "bin", "bun.exe");
const executable = join(root, "dist", windows ? "cst-ptc.exe" : "cst-ptc");
const BIN = join("node_modules", ".bin");
const MANIFESTS = ["package.json", "package-lock.json"];
const SOURCES = ["src", "guards", "sdk-gen", "presets", "shipped-scripts", "scripts"];
const GENERATED = ["src", "guards"].map((folder) => join(root, folder, "generated"));
/** The settings of the npm that runs us reach this one too, and some would leave it with nothing to build from. */
const INSTALL_FLAGS = [
  "--global=false",
  "--dry-run=false",
  "--include=dev",
  "--include=optional",
  "--no-audit",
  "--no-fund",
  "--loglevel=error",
];
/** Tests spend a part of their time waiting on processes, so there is one more worker than cores. */
const TEST = ["test", "--timeout", "60000", `--parallel=${Math.min(availableParallelism() + 1, 8)}`];

const isLink = (path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();

function filesIn(folder) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((name) => !name.split(sep).includes("generated"))
    .map((name) => join(folder, name))
    .filter((file) => statSync(join(root, file)).isFile())
    .sort();
}

function fingerprint(files) {
  const hash = createHash("sha256").update(`${process.platform} ${process.arch}`);
  for (const file of files) hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** Runs `command` unless `stamp` shows that `outputs` were made from the same `inputs`. */
function refresh({ doing, stamp, inputs, outputs, command: [program, ...args] }) {
  const wanted = fingerprint(inputs);
  if ([stamp, ...outputs].every(existsSync) && readFileSync(stamp, "utf8") === wanted) return;
  console.error(`cst-ptc: ${doing}…`);
  // Their output goes to stderr, because stdout may be a pipe that waits for the agent's answer.
  const shell = windows && program === "npm";
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (status !== 0) {
    console.error(`cst-ptc: ${doing} failed${error ? ` (${error.message})` : ""}. Mend the cause above and try again.`);
    process.exit(1);
  }
  writeFileSync(stamp, wanted);
}

/** Without what npm adds for its scripts: the agent's commands must find the user's tools and settings, not ours. */
function callersEnvironment() {
  const ours = (folder) =>
    folder.endsWith("node-gyp-bin") || (folder.endsWith(BIN) && root.startsWith(folder.slice(0, -BIN.length)));
  const kept = Object.entries(process.env).filter(([name]) => !/^(npm_.*|INIT_CWD|NODE|COLOR)$/.test(name));
  const cleaned = (name, value) =>
    /^path$/i.test(name)
      ? value
          .split(delimiter)
          .filter((folder) => !ours(folder))
          .join(delimiter)
      : value;
  return Object.fromEntries(kept.map(([name, value]) => [name, cleaned(name, value)]));
}

/** Whether npm is installing this folder's own dependencies, rather than packing it or installing it elsewhere. */
function inOwnInstall() {
  const { npm_command: command, npm_config_global: global, npm_config_local_prefix: project } = process.env;
  return /^(ci|install)/.test(command) && global !== "true" && project && realpathSync(project) === realpathSync(root);
}

/**
 * To install a git URL globally, npm first links the package's place to its temporary clone by mistake. It would then
 * unpack through that link, over the files that it is packing.
 */
function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name, _PACOTE_NO_PREPARE_: stillLinking } = process.env;
  if (!prefix || stillLinking || !basename(root).startsWith("git-clone")) return;
  const place = join(prefix, windows ? "" : "lib", "node_modules", name);
  if (!existsSync(place) || !isLink(place) || realpathSync(place) !== realpathSync(root)) return;
  unlinkSync(place);
  mkdirSync(place);
}

const [task, ...args] = process.argv.slice(2);
const modules = join(root, "node_modules");
const installed = join(modules, ".cst-ptc-installed");

// `npm ci` runs `prepare` too, and the one below would never end if that went on.
if (task === "prepare" && inOwnInstall()) {
  if (existsSync(bun) && !process.env.npm_config_omit) writeFileSync(installed, fingerprint(MANIFESTS));
  process.exit(0);
}
if (task === "prepare") unlinkTemporaryClone();

// A linked node_modules is another checkout's, which `npm ci` would empty.
if (!isLink(modules)) {
  refresh({
    doing: "installing dependencies",
    stamp: installed,
    inputs: MANIFESTS,
    outputs: [bun],
    command: ["npm", "ci", ...INSTALL_FLAGS],
  });
}
refresh({
  doing: "building",
  stamp: join(root, "dist", ".built"),
  inputs: [...MANIFESTS, ...SOURCES.flatMap(filesIn)],
  outputs: [executable, join(root, "dist", "lib"), ...GENERATED],
  command: [bun, "scripts/build.ts"],
});

// npm runs scripts in the package's folder, and keeps the caller's in INIT_CWD.
if (task === "start") handOver(executable, args, process.env.INIT_CWD ?? process.cwd(), callersEnvironment());
if (task === "test") handOver(bun, [...TEST, ...args], root);
if (task === "app") handOver(bun, ["scripts/build-app.ts"], root);
if (task === "library") handOver(bun, ["scripts/pack-library.ts"], root);
if (task === "bench") handOver(bun, ["test/bench/main.ts", ...args], root);
if (task === "release") handOver(bun, ["scripts/release.ts", ...args], root);
