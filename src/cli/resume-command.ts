// The command line that goes on with a session, as it must be typed in the user's shell.
import { realpathSync } from "node:fs";
import type { Status } from "#conversation/conversation.ts";
import { shellWord } from "#guards/shell/quoting.ts";
import type { Environment } from "#system/process/environment.ts";
import { selfCommand } from "#system/process/self.ts";
import { AGENT_FLAGS, type FlagName, type Flags } from "./flags.ts";

/** The session itself keeps the first three. A key is never printed. */
const NOT_REPEATED: readonly FlagName[] = ["preset", "approval", "yolo", "workspace", "api-key"];
const OF_PROVIDER: readonly FlagName[] = ["provider", "api-base", "wire", "model", "effort"];

/** `started` is the provider that the flags chose. Once the user has moved to another, that one is remembered. */
export function resumeCommand(status: Status, flags: Flags, env: Environment, started: string): string {
  const { id, workspace, provider, model, effort } = status;
  const now: Flags = { ...flags, ...(flags.model && { model }), ...(flags.effort && { effort }) };
  const dropped = [...NOT_REPEATED, ...(provider === started ? [] : OF_PROVIDER)];
  const repeated = AGENT_FLAGS.filter((name) => !dropped.includes(name)).flatMap((name) =>
    [now[name] ?? []].flat().flatMap((value) => (value === true ? [`--${name}`] : [`--${name}`, String(value)])),
  );
  const elsewhere = workspace === process.cwd() ? [] : ["-w", workspace];
  return [...program(env), ...elsewhere, "-R", id, ...repeated].map(quoted).join(" ");
}

/** The bare name only if the user's shell would find this very product by it. npx adds to PATH for one run only. */
function program(env: Environment): string[] {
  const self = selfCommand();
  const found = Bun.which("cst-ptc", { PATH: env.PATH ?? "" });
  if (!found || found.includes("node_modules")) return self;
  const real = realpathSync(found);
  const isNpmInstall = [real, self[0]].every((path) => path?.includes("node_modules"));
  return real === self[0] || isNpmInstall ? ["cst-ptc"] : self;
}

function quoted(word: string): string {
  if (process.platform === "win32") return /^[\w+=:,./\\-]+$/.test(word) ? word : `"${word}"`;
  return shellWord(word, /^[\w@%+=:,./-]+$/);
}
