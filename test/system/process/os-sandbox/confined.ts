import { onTestFinished } from "bun:test";
import { join } from "node:path";
import { Launcher } from "#system/process/launcher.ts";
import { LocalShell } from "#system/process/local-shell.ts";
import { chooseSandbox, sandboxReport } from "#system/process/os-sandbox/choose.ts";
import { lacks as lacksProgram } from "#test/support/programs.ts";
import { scratch } from "#test/support/scratch.ts";

const REPORT = sandboxReport(process.env).filter(({ kind }) => kind !== "seatbelt");
for (const { kind, problem } of REPORT) if (problem) console.warn(`Skipping the ${kind} tests: ${problem.why}`);

export const KINDS = ["bwrap", "landlock", "seccomp"] as const;
const works = (kind) => REPORT.some((status) => status.kind === kind && status.works);
/** Landlock and Seatbelt come with the system, so CI cannot install them. */
export const lacks = (kind) =>
  kind === "bwrap" && process.platform === "linux" ? lacksProgram("bubblewrap", works(kind)) : !works(kind);

/** A workspace in which `private`, `.env*` and the credentials are denied, and `locked` is read-only. */
export function confined(kind, files = {}, observer = undefined) {
  const place = scratch(files);
  const credentials = join(place.config, "credentials.json");
  place.write({ [credentials]: "the key", "../home/.gitconfig": "[user]\nname = A\nemail = a@example.com\n" });
  const may = (access, path) =>
    path !== credentials &&
    !/\/(private(\/|$)|\.env[^/]*$)/.test(path) &&
    (access === "read" || !/\/locked/.test(path));
  const usual = { network: false, frozen: false, readOnly: false, onlyGit: false, roots: [place.root], writable: [] };
  const paths = { may, outside: [credentials] };
  const confinement = (changes = {}) => ({ ...usual, paths, ...changes });
  const sandbox = chooseSandbox(kind, place.env);
  const launcher = new Launcher({ env: place.env, sandbox: () => sandbox, observer });
  const shell = new LocalShell({ launcher, timeoutSeconds: 20 });
  onTestFinished(() => {
    shell.close();
    sandbox?.close();
  });
  const run = (line, { timeoutSeconds = undefined, ...changes } = {}) => {
    const held = confinement(changes);
    const { signal } = new AbortController();
    return shell.run({ run: line, cwd: held.roots[0], confinement: held, timeoutSeconds, signal, onOutput() {} });
  };
  const host = (line) => {
    const { success, stdout, stderr } = Bun.spawnSync(["sh", "-ec", line], { cwd: place.root, env: place.env });
    if (!success) throw new Error(stderr.toString());
    return stdout.toString();
  };
  // Dated back, since git reads any file that is as new as its index.
  const commit = () =>
    host("find . -type f -exec touch -d 2020-01-01 {} +; git init -qb main; git add -A; git commit -qm start");
  return { ...place, credentials, confinement, launcher, sandbox, run, host, commit };
}
