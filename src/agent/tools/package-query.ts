// biome-ignore-all lint/suspicious/noTemplateCurlyInString: dpkg-query's own format

import { z } from "zod";
import { codeOf } from "#guards/errors.ts";
import type { CommandResult } from "#system/process/shell.ts";
import { defineTool, serviceOf, type ToolContext } from "./tool.ts";

interface PackageDatabase {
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

const DPKG: PackageDatabase = {
  name: "apt",
  program: "dpkg-query",
  arguments: (name) => ["--show", "--showformat=${db:Status-Status}\t${Version}\t${source:Package}\n", "--", name],
  isUnknown: ({ exitCode }) => exitCode === 1,
  installed(rows) {
    const row = rows.find(([state = ""]) => INSTALLED_STATES.includes(state));
    return row && { version: row[1], source: row[2] };
  },
};

const RPM: PackageDatabase = {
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

/** Anything else would be a pattern, a flag or a file to the programs asked, and names no package. */
const NAME = /^\w[\w+.:@~^-]{0,254}$/;

const DATABASES = { auto: [DPKG, RPM], apt: [DPKG], rpm: [RPM] };

export const packageQuery = defineTool({
  name: "package_query",
  kind: "search",
  sets: ["local-only"],
  manual: "Whether a dpkg or rpm package is installed, its version and its source package.",
  description: "OS packages.",
  input: z.strictObject({ package: z.string().trim().min(1), manager: z.enum(["auto", "apt", "rpm"]).optional() }),
  output: z.object({
    package: z.string(),
    manager: z.string(),
    installed: z.boolean(),
    version: z.string().optional(),
    source: z.string().optional(),
  }),
  effects: [],
  async run({ package: name, manager = "auto" }, context) {
    let answered: string | undefined;
    for (const database of DATABASES[manager]) {
      const rows = await query(database, name, context);
      if (rows === undefined) continue;
      const found = database.installed(rows);
      if (found) return { package: name, manager: database.name, installed: true, ...found };
      answered ??= database.name;
    }
    if (answered) return { package: name, manager: answered, installed: false };
    const programs = DATABASES[manager].map(({ program }) => program).join(" or ");
    throw new Error(`This system has no ${programs}. Ask its own package manager with run_command.`);
  },
});

/** The fields of each package with that name. Undefined when the database's program is not installed. */
async function query(database: PackageDatabase, name: string, context: ToolContext): Promise<string[][] | undefined> {
  const shell = serviceOf(context, "shell");
  const { workspace, signal } = context;
  const isName = NAME.test(name);
  if (!isName) context.notice(`package_query takes one exact name, and ${JSON.stringify(name)} cannot be one.`);
  const run = [database.program, ...(isName ? database.arguments(name) : ["--version"])];
  const result = await shell.run({ run, cwd: workspace.root, signal, onOutput() {} }).catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (!result) return undefined;
  if (!isName || database.isUnknown(result)) return [];
  if (result.exitCode !== 0) {
    throw new Error(`${database.program} ${result.timedOut ? "timed out" : `failed: ${result.stderr.trim()}`}`);
  }
  const lines = result.stdout.split("\n").filter(Boolean);
  return lines.map((line) => line.split("\t"));
}
