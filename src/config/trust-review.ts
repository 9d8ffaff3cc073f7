// What `trust` would trust in one `.agent` folder.

import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Folders } from "#guards/config/folders.ts";
import { agentHolders } from "#guards/config/folders.ts";
import { readBytes } from "#guards/config/text-file.ts";
import { describeAnswer } from "#guards/policy/answers.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import type { Policy } from "#guards/policy/policy.ts";
import { assembleScopes } from "#guards/policy/scopes.ts";
import { filesBelow } from "./files-below.ts";
import { answerDigest, readAnswers } from "./permissions.ts";
import { diskPolicySource } from "./policy-source.ts";
import { policyFilesIn } from "./scopes.ts";
import { digest, type Trusted } from "./trust.ts";
import { extensionLines } from "./trust-extensions.ts";

/** What the product writes there itself. */
const STATE = [".gitignore", "sessions", "metrics", "permissions.json"];

export interface TrustReview {
  trusted: Trusted;
  /** For a person: each file, and under it what it would loosen or run. */
  lines: string[];
}

export function reviewTrust(folders: Folders, holder: string): TrustReview {
  const folder = join(holder, ".agent");
  const files = new Map(filesIn(folder).map((path) => [path, digest(readBytes(path) ?? "")]));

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
    return [relative(holder, path), ...details.map((line) => `  ${line}`)];
  });
  if (answers.length > 0)
    lines.push(".agent/permissions.json", ...answers.map((answer) => `  always allows ${describeAnswer(answer)}`));
  return { trusted: { files: Object.fromEntries(files), answers: answers.map(answerDigest) }, lines };
}

function filesIn(folder: string): string[] {
  const tops = readdirSync(folder).filter((name) => !STATE.includes(name));
  return tops.flatMap((name) => [...filesBelow(join(folder, name))]).sort();
}

function loosenings({ extends: parents, prompt, roots, sandbox, discipline, rules = [] }: Policy): string[] {
  const settings = Object.entries({ extends: parents, prompt, roots, sandbox, discipline }).filter(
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
