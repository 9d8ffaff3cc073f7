// `cst-ptc paths`. It reads no setting or policy, so it works while one of them is broken.
import { join } from "node:path";
import { settingsPath } from "#config/settings.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { policyFilesIn } from "#guards/config/policy-files.ts";
import { SESSIONS } from "#log/folder.ts";
import { historyPath } from "#system/undo/store.ts";
import { columns } from "./columns.ts";
import type { Invocation } from "./invocation.ts";
import { EXIT, stdout } from "./process.ts";

export function paths({ flags, words, env }: Invocation): number {
  const { workspace, config, data, temp } = findFolders(flags.workspace ?? ".", env);
  const all = {
    workspace,
    project: join(workspace, ".agent"),
    sessions: join(workspace, SESSIONS),
    config,
    settings: settingsPath(config),
    credentials: join(config, "credentials"),
    policy: policyFilesIn(config)[0]?.path ?? join(config, "policy.yaml"),
    trust: join(config, "trust.json"),
    data,
    history: historyPath({ workspace, data, env }),
    temp,
  };
  const rows = Object.entries(all).filter(([name]) => words.length === 0 || name === words.join(" ").toLowerCase());
  if (rows.length === 0) {
    throw new ConfigError(`paths knows ${Object.keys(all).join(", ")}. Name one of them, or put a prompt in quotes.`);
  }
  if (flags.json) stdout(`${JSON.stringify(Object.fromEntries(rows))}\n`);
  else stdout(columns(words.length === 0 ? rows : rows.map(([, path]) => [path])));
  return EXIT.ok;
}
