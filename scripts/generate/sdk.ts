import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { GOAL_TOOLS_WITHOUT_CHECK } from "#agent/tools/plan.ts";
import { generateSdk } from "#sdk-gen/generate.ts";
import { emit } from "./emit.ts";

emit(
  "src/generated/sdk.ts",
  `import type { Sdk } from "#sdk-gen/assemble.ts";

export const BUILTIN_SDK: Sdk = ${JSON.stringify(generateSdk(BUILTIN_TOOLS), null, 2)};

export const GOALS_WITHOUT_CHECK: Sdk = ${JSON.stringify(generateSdk(GOAL_TOOLS_WITHOUT_CHECK), null, 2)};`,
);
