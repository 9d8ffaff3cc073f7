// Writes docs/tools.md from the tools' definitions. A test fails when the page is out of date.
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";

export function toolsPage(): string {
  return `# Tools

<!-- Written by \`bun scripts/tools-page.ts\` from the definitions in src/tools. -->

What a [program](programs.md) can call. \`cst-ptc sdk\` prints their types. \`--tools minimal\` offers only those marked so.

| Tool | Kind | Notes |
|---|---|---|
${BUILTIN_TOOLS.map(({ name, kind, sets, manual }) => `| \`${name}\` | ${kind}${sets?.includes("minimal") ? ", minimal" : ""} | ${manual} |`).join("\n")}
`;
}

if (import.meta.main) await Bun.write(new URL("../docs/tools.md", import.meta.url), toolsPage());
