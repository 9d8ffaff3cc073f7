// What the built-in tools say about themselves, as data.
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { emit } from "./emit.ts";

const facts = BUILTIN_TOOLS.map(({ name, kind, sets, pathEffects }) => [name, { kind, sets, pathEffects }]);
const mistakes = BUILTIN_TOOLS.map(({ name, mistakenFor }) => [name, mistakenFor?.split(" ")]);

emit(
  "guards/generated/tools.ts",
  `import type { ToolFacts } from "../tool-facts.ts";

export const TOOL_FACTS: Readonly<Record<string, ToolFacts>> = ${JSON.stringify(Object.fromEntries(facts), null, 2)};

export const MISTAKEN_NAMES: Readonly<Record<string, string[]>> = ${JSON.stringify(Object.fromEntries(mistakes))};`,
);
