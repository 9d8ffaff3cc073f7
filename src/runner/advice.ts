// What to write instead of a name that programs do not have. This also runs in the guest.
import { MISTAKEN_NAMES } from "#guards/generated/tools.ts";
import { editDistance } from "#guards/nearest.ts";
import { looseName } from "#sdk-gen/bindings.ts";

type Tools = readonly string[];

/** Modules and globals of other runtimes: their names, the tools that do their work, and what else helps. */
const FOREIGN_NAMES: [names: string, tools: string, hint?: string][] = [
  ["fs fs-extra", "read_file write_file edit_file list_dir glob"],
  ["child_process execa shelljs zx", "run_shell run_command"],
  ["http https net axios node-fetch undici", "web_fetch"],
  ["glob fast-glob globby", "glob"],
  ["readline", "ask_user read_file"],
  [
    "path __dirname __filename",
    "glob list_dir",
    'Paths are strings relative to the workspace: join and split them at "/".',
  ],
  ["process os", "run_shell", "Print with console.log; end with return or throw."],
  ["Buffer", "read_file run_shell", "Files are read as text; TextEncoder, TextDecoder, atob and btoa are globals."],
  ["Bun Deno", "read_file write_file run_shell"],
  ["url util timers perf_hooks", "run_shell", "URL, TextEncoder, TextDecoder, setTimeout and performance are globals."],
  ["require module exports crypto Intl", "read_file run_shell"],
];

export function moduleAdvice(specifier: string, tools: Tools): string {
  const name = specifier.replace(/^node:/, "").split("/")[0] ?? "";
  const advice = foreignAdvice(name, tools) ?? use("read_file run_shell", tools);
  return `A program cannot import or require ${JSON.stringify(specifier)}. ${advice}`;
}

/** For an undefined variable, if anything is known of its name. */
export function globalAdvice(name: string, tools: Tools): string | undefined {
  const tool = tools.find((real) => looseName(real) === looseName(name)) ?? misnamed(name, tools);
  return foreignAdvice(name, tools) ?? (tool && use(tool, tools));
}

export function toolAdvice(name: string, tools: Tools): string {
  const meant = misnamed(name, tools) ?? nearest(name, tools);
  if (!meant) return `tools.${name} does not exist: this program has no tools.`;
  return `tools.${name} does not exist. The nearest is tools.${meant}.`;
}

function foreignAdvice(name: string, tools: Tools): string | undefined {
  const foreign = FOREIGN_NAMES.find(([names]) => names.split(" ").includes(name));
  return foreign && `${foreign[2] ?? ""} ${use(foreign[1], tools)}`.trim();
}

function use(wanted: string, tools: Tools): string {
  const present = wanted.split(" ").filter((name) => tools.includes(name));
  if (present.length === 0) return "Only the calls under tools.* reach outside a program.";
  return `Use ${present.map((name) => `tools.${name}`).join(", ")}.`;
}

function misnamed(name: string, tools: Tools): string | undefined {
  return Object.entries(MISTAKEN_NAMES).find(
    ([tool, others]) => tools.includes(tool) && others.includes(looseName(name)),
  )?.[0];
}

function nearest(name: string, tools: Tools): string | undefined {
  const wanted = name.slice(0, 100).toLowerCase();
  const ranked = tools.map((real) => {
    const related = real.includes(wanted) || wanted.includes(real);
    return { real, distance: editDistance(wanted, real.toLowerCase()) / (related ? 100 : 1) };
  });
  return ranked.sort((a, b) => a.distance - b.distance)[0]?.real;
}
