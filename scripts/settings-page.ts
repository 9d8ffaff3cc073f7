// Writes docs/using/settings.md from the table of settings. A test fails when the page is out of date.
import { SWITCH, TEXT } from "#config/setting-kinds.ts";
import { type Field, PROVIDER_FIELDS, RESULT_FIELDS, SEARCH_FIELDS, SETTING_GROUPS } from "#config/setting-table.ts";
import { withPageLinks } from "./page-links.ts";

const INTRODUCTION = `# Settings

<!-- Written by \`bun scripts/settings-page.ts\` from src/config/setting-table.ts. -->

A setting can have three names: a flag, a \`CST_\` variable and a key in \`settings.json\`, which win in that order. [Providers](providers.md#precedence) adds the rules
for keys and bases. \`cst-ptc help settings\` prints this list.

\`settings.json\` is in the config folder, by default \`~/.config/cst-ptc\`, and is never read from a workspace. It may have comments
and trailing commas, and saving a setting keeps the comments. A name may be written in camel case or in capitals.

An unknown name gets a notice with the nearest right one, and is ignored. Inside a provider or \`search\` it stops the start, since
those decide where a key is sent. A wrong value stops the start too, except among the terminal's settings.`;

const code = (text: unknown): string => (text === undefined ? "" : `\`${text}\``);

function table(heading: string, rows: [names: (string | undefined)[], field: Field][]): string {
  const header = ["Names", "Sets", "Value", "Default"];
  const lines = rows.map(([names, { help, kind, default: usual }]) => {
    const value = kind === TEXT ? "" : kind === SWITCH ? "true or false" : kind.wanted;
    return `| ${[names.filter(Boolean).map(code).join("<br>"), help, value, code(usual)].join(" | ")} |`;
  });
  return [`## ${heading}\n`, `| ${header.join(" | ")} |`, `|${"---|".repeat(header.length)}`, ...lines].join("\n");
}

function fieldTable(heading: string, fields: Record<string, Field>): string {
  return table(
    heading,
    Object.entries(fields).map(([name, field]) => [[name], field]),
  );
}

export function settingsPage(): string {
  const groups = Object.entries(SETTING_GROUPS).map(([heading, rows]) =>
    table(
      heading,
      Object.entries(rows).map(([name, row]) => [[row.flag && `--${row.flag}`, row.variable, row.file && name], row]),
    ),
  );
  const nested = [
    fieldTable("A provider's fields", PROVIDER_FIELDS),
    fieldTable("Search fields", SEARCH_FIELDS),
    fieldTable("Fields of search.results", RESULT_FIELDS),
  ];
  return withPageLinks("using", `${[INTRODUCTION, ...groups, ...nested].join("\n\n")}\n`);
}

if (import.meta.main) await Bun.write(new URL("../docs/using/settings.md", import.meta.url), settingsPage());
