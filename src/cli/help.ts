import { type Field, helpLine, PROVIDER_FIELDS, SEARCH_FIELDS, SETTING_GROUPS } from "#config/setting-table.ts";
import { COMMANDS, type Command } from "./commands.ts";
import { FLAGS, type Flag, type FlagName, SESSION_FLAGS } from "./flags.ts";

/** Fits a terminal of 80 columns and 24 rows. It is indented further than the whole list, whose rows scripts pick out. */
const FIRST_SCREEN = `cst-ptc: a coding agent whose every tool call passes a guard chain.

${columns([
  ["cst-ptc [PROMPT]", "Start a session in this folder"],
  ["cst-ptc -c", "Go on with the last session"],
  ["cst-ptc --headless PROMPT", "Run one turn, and print the answer"],
  ["cst-ptc --check COMMAND PROMPT", "Work until that command passes"],
  ["cst-ptc --preset readonly", "Let it read, but change nothing"],
  ["cst-ptc diff", "Show what the last turn changed"],
  ["cst-ptc undo", "Take that turn back"],
  ["cst-ptc setup", "Choose a provider, a key and a model"],
  ["cst-ptc doctor", "Check the sandbox, the policies and the key"],
  ["cst-ptc demo", "Watch it repair a project; needs no key"],
]).replace(/^/gm, "  ")}

More:
${columns([
  ["cst-ptc help all", "Every command and flag"],
  ["cst-ptc help COMMAND", "One command, with its flags"],
  ["cst-ptc help settings", "Variables and settings.json"],
  ["/help", "In a session: its commands and keys"],
]).replace(/^/gm, "  ")}
`;

/** The help for a command or a topic. With neither, a pipe also gets the whole list, since scripts search it. */
export function helpText(name = ""): string {
  if (name === "all") return wholeHelp();
  if (name === "settings") return settingsHelp();
  const command = COMMANDS.get(name);
  if (command) return commandHelp(name, command);
  return process.stdout.isTTY ? FIRST_SCREEN : `${FIRST_SCREEN}\n${wholeHelp()}`;
}

function wholeHelp(): string {
  const commands = [
    ["[PROMPT]", "Start a session in the current folder"],
    ["--headless --prompt TEXT", "Run one turn, and print the answer"],
    ...[...COMMANDS].flatMap(([name, command]) => formRows(name, command)),
  ];
  const others = (Object.keys(FLAGS) as FlagName[]).filter((name) => !SESSION_FLAGS.includes(name));
  return `Usage: cst-ptc [COMMAND] [FLAGS]
${columns(commands)}

Flags of a session:
${columns(SESSION_FLAGS.map(flagRow))}

Other flags:
${columns(others.map(flagRow))}

Exit codes: 0 done, 1 failed, 2 wrong usage or configuration, 3 goal blocked or unproven, 130 interrupted.
`;
}

function commandHelp(name: string, command: Command): string {
  return `Usage:
${columns(formRows(`cst-ptc ${name}`, command))}

Flags:
${columns([...command.flags, "help" as const].map(flagRow))}
`;
}

function settingsHelp(): string {
  const groups = Object.entries(SETTING_GROUPS).map(([heading, settings]) => {
    const rows = Object.entries(settings).map(([name, row]) => [
      [row.flag && `--${row.flag}`, row.variable, row.file && `"${name}"`].filter(Boolean).join(", "),
      helpLine(row),
    ]);
    return `${heading}:\n${columns(rows)}`;
  });
  const nested = (heading: string, fields: Record<string, Field>): string =>
    `${heading}:\n${columns(Object.entries(fields).map(([name, field]) => [`"${name}"`, helpLine(field)]))}`;
  const order =
    "A flag comes before its variable, and a variable before the name in quotes, which goes in settings.json.";
  return `${[order, ...groups, nested("In a provider", PROVIDER_FIELDS), nested("In search", SEARCH_FIELDS)].join("\n\n")}\n`;
}

function formRows(lead: string, { forms }: Command): string[][] {
  return Object.entries(forms).map(([form, help]) => [`${lead} ${form}`.trim(), help]);
}

function flagRow(name: FlagName): string[] {
  const { short, value, help }: Flag = FLAGS[name];
  return [`${short ? `-${short},` : "   "} --${name}${value ? ` ${value}` : ""}`, help];
}

function columns(rows: string[][]): string {
  const width = Math.max(...rows.map(([left = ""]) => left.length));
  return rows.map(([left = "", right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
