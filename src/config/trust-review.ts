// What `trust` would trust in one folder: its `.agent`, and the servers and roles that other agents keep there.
import { readdirSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import type { Folders } from "#guards/config/folders.ts";
import { agentHolders } from "#guards/config/folders.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { readBytes, readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import type { Policy } from "#guards/policy/policy.ts";
import { assembleScopes } from "#guards/policy/scopes.ts";
import { filesBelow, kindOf } from "./files-below.ts";
import { IMPORTED_FILES } from "./imported-files.ts";
import { answerDigest, readAnswers } from "./permissions.ts";
import { diskPolicySource } from "./policy-source.ts";
import { policyFilesIn } from "./scopes.ts";
import { digest, type Trusted } from "./trust.ts";

/** What the product writes there itself. */
const STATE = [".gitignore", "sessions", "metrics", "permissions.json"];

interface TrustReview {
  trusted: Trusted;
  /** For a person: each file, and under it what it would loosen or run. */
  lines: string[];
}

export function reviewTrust(folders: Folders, holder: string): TrustReview {
  const folder = join(holder, ".agent");
  const files = new Map(filesIn(holder).map((path) => [path, digest(readBytes(path) ?? "")]));

  // Loading checks the policies, and finds the files that they extend, wherever those are.
  const source = diskPolicySource(folders, agentHolders(folders.workspace), parsePolicy);
  const ownPresets = [...source.presets().values()].filter((file) => file.holder === holder);
  assembleScopes({ files: [...policyFilesIn(folder, holder), ...ownPresets], presets: [], fallback: "basic" }, source);
  const policies = source.opened.filter(({ file }) => file.holder === holder);
  for (const opened of policies) files.set(opened.file.path, opened.digest);

  const answers = readAnswers(folders.config, holder).map(({ answer }) => answer);
  const lines = [...files.keys()].flatMap((path) => {
    const policy = policies.find(({ file }) => file.path === path)?.policy;
    const details = policy ? loosenings(policy) : extensionLines(path, relative(folder, path));
    return [isAbsolute(path) ? relative(holder, path) : path, ...details.map((line) => `  ${line}`)];
  });
  if (answers.length > 0)
    lines.push(".agent/permissions.json", ...answers.map((answer) => `  always allows ${describeAnswer(answer)}`));
  return { trusted: { files: Object.fromEntries(files), answers: answers.map(answerDigest) }, lines };
}

function filesIn(holder: string): string[] {
  const folder = join(holder, ".agent");
  const own = kindOf(folder) === "folder" ? readdirSync(folder).filter((name) => !STATE.includes(name)) : [];
  const tops = [...own.map((name) => join(folder, name)), ...IMPORTED_FILES.map((name) => join(holder, name))];
  return tops.flatMap((path) => [...filesBelow(path)]).sort();
}

function loosenings({ extends: parents, prompt, lift, roots, sandbox, discipline, rules = [] }: Policy): string[] {
  const settings = Object.entries({ extends: parents, prompt, lift, roots, sandbox, discipline }).filter(
    ([, value]) => value,
  );
  const allows = rules
    .filter(({ decision }) => decision === "allow")
    .map(({ id, decision, reason, examples, line, ...selectors }) => selectors);
  return [
    ...settings.map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    ...allows.map((selectors) => `allows ${JSON.stringify(selectors)}`),
  ];
}

const EXTENSION_FILE = /^(mcp\.json|\.\.[\\/]\.mcp\.json|plugins[\\/][^\\/]+[\\/](plugin|mcp)\.json)$/;

/** What a plugin.json or an mcp.json would run, as written: it is not validated here. `name` is its path below `.agent`. */
function extensionLines(path: string, name: string): string[] {
  if (!EXTENSION_FILE.test(name)) return [];
  let file: Fields;
  try {
    file = fieldsOf(parseJsonc(readTextFile(path) ?? "", name));
  } catch (error) {
    return [messageOf(error)];
  }
  const servers = [file.mcpServers, file.servers].flatMap((group) => Object.entries(fieldsOf(group)));
  return [
    ...listOf(file.tools).map((tool) => toolLine(fieldsOf(tool))),
    ...(file.worker === undefined ? [] : [workerLine(fieldsOf(file.worker))]),
    ...servers.map(([server, fields]) => serverLine(server, fieldsOf(fields))),
  ];
}

function toolLine({ name, command, perm = "shell" }: Fields): string {
  const action = command === undefined ? "runs in the worker" : `runs ${words(command)}`;
  return `tool ${words(name)} (${words(perm)}) ${action}`;
}

function workerLine({ command, ...rest }: Fields): string {
  return `worker runs ${words(command)}${details(rest)}`;
}

function serverLine(name: string, { command, args, ...rest }: Fields): string {
  if (command !== undefined)
    return `server ${words(name)} runs ${words([...listOf(command), ...listOf(args)])}${details(rest)}`;
  const { url, ...others } = rest;
  return `server ${words(name)} connects to ${words(url)}${details(others)}`;
}

/** Variables, hooks and approvals change what a command can do, so all of them are shown. */
function details(fields: Fields): string {
  return Object.entries(fields)
    .map(([key, value]) => `; ${words(key)}: ${JSON.stringify(value)}`)
    .join("");
}

/** Quoted unless plain, so that no word can pass for two, or for another line. */
function words(value: unknown): string {
  const shown = (word: unknown) =>
    typeof word === "string" && /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
  return listOf(value).map(shown).join(" ");
}

function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}
