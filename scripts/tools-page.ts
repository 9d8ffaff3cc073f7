// Writes docs/programs/tools.md from the tools' definitions. A test fails when the page is out of date.
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { withPageLinks } from "./page-links.ts";

export function toolsPage(): string {
  const page = `# Tools

<!-- Written by \`bun scripts/tools-page.ts\` from the definitions in src/agent/tools. -->

What a [program](programs.md) can call. \`cst-ptc sdk\` prints their types. \`--tools minimal\` offers only those marked so.

| Tool | Kind | Notes |
|---|---|---|
${BUILTIN_TOOLS.map(({ name, kind, sets, manual }) => `| \`${name}\` | ${kind}${sets?.includes("minimal") ? ", minimal" : ""} | ${manual} |`).join("\n")}
`;
  return withPageLinks("programs", page);
}

if (import.meta.main) await Bun.write(new URL("../docs/programs/tools.md", import.meta.url), toolsPage());
