import { type Field, helpLine, PROVIDER_FIELDS, SEARCH_FIELDS, SETTING_GROUPS } from "#config/setting-table.ts";
import { COMMANDS, type Command } from "./commands.ts";
import { FLAGS, type Flag, type FlagName, SESSION_FLAGS } from "./flags.ts";

/** The help for one command or for the settings or, for any other name, all of it. */
export function helpText(name = ""): string {
  if (name === "settings") return settingsHelp();
  const command = COMMANDS.get(name);
  return command ? commandHelp(name, command) : wholeHelp();
}

function wholeHelp(): string {
  const commands = [
    ["[PROMPT]", "Start a session in the current folder"],
    ["--headless --prompt TEXT", "Run one turn, and print the answer"],
    ...[...COMMANDS].flatMap(([name, command]) => formRows(name, command)),
  ];
  const others = (Object.keys(FLAGS) as FlagName[]).filter((name) => !SESSION_FLAGS.includes(name));
  return `cst-ptc: a coding agent whose every tool call passes a guard chain.

Usage: cst-ptc [COMMAND] [FLAGS]
${columns(commands)}

Flags of a session:
${columns(SESSION_FLAGS.map(flagRow))}

Other flags:
${columns(others.map(flagRow))}

cst-ptc COMMAND --help shows one command, with only its own flags; cst-ptc help settings shows variables and settings.json.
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
