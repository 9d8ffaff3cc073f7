// Where the policies of the machine, the user and a workspace are kept.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { answersScope } from "../policy/answers.ts";
import type { Scope } from "../policy/policy.ts";
import type { Assembly, PolicyFile } from "../policy/scopes.ts";
import { permissionsFile, readAnswers } from "./permissions.ts";

const MACHINE_FOLDER = "/etc/cst-ptc";

interface Places {
  machine?: string;
  config: string;
  holders: readonly string[];
}

/** The machine's first, the workspace's last. Files that were `named` come between the user's and the workspace's. */
export function allPolicyFiles(
  { machine = MACHINE_FOLDER, config, holders }: Places,
  named: PolicyFile[],
): PolicyFile[] {
  return [
    ...policyFilesIn(machine),
    ...policyFilesIn(config),
    ...named,
    ...holders.flatMap((holder) => policyFilesIn(join(holder, ".agent"), holder)),
  ];
}

export function policyFilesIn(folder: string, holder?: string): PolicyFile[] {
  const paths = ["policy.yaml", "policy.yml", "policy.json"].map((name) => join(folder, name));
  return paths.filter((path) => existsSync(path)).map((path) => ({ path, holder }));
}

export function savedAnswers(config: string, holder: string): Assembly {
  const entries = readAnswers(config, holder);
  const answers = entries.filter(({ trusted }) => trusted).map(({ answer }) => answer);
  const scopes: Scope[] = answers.length > 0 ? [answersScope(answers, permissionsFile(holder))] : [];
  return { scopes, untrusted: answers.length < entries.length ? [permissionsFile(holder)] : [] };
}
