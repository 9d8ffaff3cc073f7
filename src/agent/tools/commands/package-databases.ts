// biome-ignore-all lint/suspicious/noTemplateCurlyInString: dpkg-query's own format
import type { CommandResult } from "#system/process/shell.ts";

export interface PackageDatabase {
  name: string;
  program: string;
  /** Makes the program print a line of tab-separated fields for each architecture or version. */
  arguments(name: string): string[];
  /** Whether a failure only means that there is no such package. */
  isUnknown(result: CommandResult): boolean;
  installed(rows: string[][]): { version?: string; source?: string } | undefined;
}

/** The state alone counts: a held package is installed, and one that left only its configuration is not. */
const INSTALLED_STATES = ["installed", "triggers-pending", "triggers-awaited"];

export const DPKG: PackageDatabase = {
  name: "apt",
  program: "dpkg-query",
  arguments: (name) => ["--show", "--showformat=${db:Status-Status}\t${Version}\t${source:Package}\n", "--", name],
  isUnknown: ({ exitCode }) => exitCode === 1,
  installed(rows) {
    const row = rows.find(([state = ""]) => INSTALLED_STATES.includes(state));
    return row && { version: row[1], source: row[2] };
  },
};

export const RPM: PackageDatabase = {
  name: "rpm",
  program: "rpm",
  // With --all the name is a selector, so that one ending in .rpm is never opened as a file.
  arguments: (name) => ["--query", "--queryformat", "%{EVR}\t%|SOURCERPM?{%{SOURCERPM}}|\n", ...rpmSelector(name)],
  // It names a missing package on stdout, and complains of a broken database on stderr.
  isUnknown: ({ exitCode, stderr }) => exitCode === 1 && !/^error:/m.test(stderr),
  installed(rows) {
    const row = rows.at(-1);
    return row && { version: row[0], source: row[1] || undefined };
  },
};

function rpmSelector(name: string): string[] {
  return name.endsWith(".rpm") ? ["--all", "--", name] : ["--", name];
}
