import { writeFileSync } from "node:fs";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { deleteSession, forkSession, renameSession } from "#log/edits.ts";
import { exportSession } from "#log/markdown.ts";
import { listSessions, type SessionSummary } from "#log/stored-sessions.ts";
import { localTime } from "#text/figures.ts";
import { printable, shortened } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { stderr, stdout } from "./process.ts";

const USAGE = "Use cst-ptc sessions with list, rename ID TITLE, delete ID, fork ID [TURN] or export ID [FILE].";

export function sessions({ flags, words, env }: Invocation): number {
  const folders = findFolders(flags.workspace ?? ".", env);
  const [action = "list", id, ...rest] = words;
  const [argument] = rest;
  if (action === "list" && id === undefined) {
    list(listSessions(folders.workspace), flags.json);
  } else if (action === "rename" && id && rest.length > 0) {
    stdout(`Renamed ${renameSession(folders, id, rest.join(" "))}.\n`);
  } else if (action === "delete" && id && rest.length === 0) {
    stdout(`Deleted ${deleteSession(folders, id)}.\n`);
  } else if (action === "fork" && id && rest.length <= 1) {
    const fork = forkSession(folders, id, argument === undefined ? undefined : Number(argument));
    stdout(`${fork}\n`);
    stderr(`Go on with it: cst-ptc -R ${fork}\n`);
  } else if (action === "export" && id && rest.length <= 1) {
    save(printable(exportSession(folders.workspace, id)), argument, flags.force);
  } else {
    throw new ConfigError(USAGE);
  }
  return 0;
}

function list(summaries: SessionSummary[], json = false): void {
  if (summaries.length === 0 && !json) stderr("This workspace has no sessions yet.\n");
  stdout(summaries.map((summary) => `${json ? JSON.stringify(summary) : rowOf(summary)}\n`).join(""));
}

function rowOf({ id, time, messages, title }: SessionSummary): string {
  const count = `${String(messages).padStart(4)} ${messages === 1 ? "message " : "messages"}`;
  return `${id}  ${localTime(time)}  ${count}  ${shortened(title, 80)}`.trimEnd();
}

function save(markdown: string, file: string | undefined, force = false): void {
  if (file === undefined || file === "-") {
    stdout(markdown);
    return;
  }
  try {
    writeFileSync(file, markdown, { flag: force ? "w" : "wx" });
  } catch (error) {
    if (codeOf(error) === "EEXIST") throw new ConfigError(`${file} exists. Give another name, or add --force.`);
    throw new ConfigError(`Cannot write ${file} (${messageOf(error)}). Give a path in a writable folder.`);
  }
  stderr(`Wrote ${printable(file)}.\n`);
}
