// From a host's options to the scopes of a chain.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ConfigError } from "../config/config-error.ts";
import { environmentOf } from "../config/environment.ts";
import type { Folders } from "../config/folders.ts";
import { agentHolders } from "../config/folders.ts";
import { allPolicyFiles, savedAnswers } from "../config/policy-files.ts";
import { diskPolicySource } from "../config/policy-source.ts";
import { messageOf } from "../errors.ts";
import { checkExamples } from "../policy/examples.ts";
import { parsePolicy } from "../policy/parse.ts";
import { isBuiltin, type Policy, PolicyError } from "../policy/policy.ts";
import { type Assembly, assembleScopes, type PolicyFile, type PolicySource } from "../policy/scopes.ts";
import type { GuardOptions, PolicyInput } from "./types.ts";

/** Names a policy that was given as an object. */
const INLINE = "the policy option";

export function scopesOf(options: GuardOptions, folders: Folders): Assembly {
  const holders = options.policyFiles ? agentHolders(folders.workspace) : [];
  const { scopes, untrusted } = assemble(options, folders, holders);
  const own = scopes.filter((scope) => !isBuiltin(scope));
  const [failure] = checkExamples(own, environmentOf(folders)).failures;
  if (failure) throw new PolicyError(failure);
  const saved = holders.map((holder) => savedAnswers(folders.config, holder));
  return {
    scopes: [...scopes, ...saved.flatMap((answers) => answers.scopes)],
    untrusted: [...untrusted, ...saved.flatMap((answers) => answers.untrusted)],
  };
}

function assemble({ policy, preset = [], policyFiles }: GuardOptions, folders: Folders, holders: string[]): Assembly {
  const { workspace, config } = folders;
  // An object stands in for a file in the workspace, so that its `extends` start from there.
  const standIn = join(workspace, INLINE);
  const named = policy ? [typeof policy === "string" ? namedFile(resolve(workspace, policy)) : { path: standIn }] : [];
  const files = policyFiles ? allPolicyFiles({ config, holders }, named) : named;
  const disk = diskPolicySource(folders, holders, { parser: parsePolicy });
  const source: PolicySource = {
    home: disk.home,
    packaged: disk.packaged,
    open: (file) =>
      file.path === standIn && typeof policy === "object"
        ? { policy: validated(policy, standIn), trusted: true }
        : disk.open(file),
    presets: policyFiles ? disk.presets : () => new Map(),
  };
  try {
    const { scopes, untrusted } = assembleScopes({ files, presets: [preset].flat(), fallback: "basic" }, source);
    const renamed = scopes.map((scope) => (scope.origin === standIn ? { ...scope, origin: INLINE } : scope));
    return { scopes: renamed, untrusted };
  } catch (error) {
    if (!messageOf(error).startsWith(standIn)) throw error;
    throw new PolicyError(messageOf(error).replace(`${standIn}:1:`, `In ${INLINE}:`));
  }
}

function namedFile(path: string): PolicyFile {
  if (existsSync(path)) return { path };
  throw new ConfigError(
    `The policy ${path} does not exist. Give a path that is absolute or relative to the workspace.`,
  );
}

/** By way of its text, so that it meets the very checks that a file does. */
function validated(given: PolicyInput, path: string): Policy {
  const text = JSON.stringify(given, (key, value) => {
    if (typeof value !== "function") return value;
    throw new PolicyError(`In ${INLINE}: ${key} is a function. A policy is plain data: put code in the guards option.`);
  });
  const policy = parsePolicy(text, path);
  return { ...policy, rules: policy.rules?.map((rule) => ({ ...rule, line: undefined })) };
}
