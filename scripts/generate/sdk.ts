import { generateSdk } from "../../sdk-gen/generate.ts";
import { GOAL_TOOLS_WITHOUT_CHECK } from "../../src/tools/goal.ts";
import { BUILTIN_TOOLS } from "../../src/tools/index.ts";
import { emit } from "./emit.ts";

emit(
  "src/generated/sdk.ts",
  `import type { Sdk } from "../../sdk-gen/assemble.ts";

export const BUILTIN_SDK: Sdk = ${JSON.stringify(generateSdk(BUILTIN_TOOLS), null, 2)};

export const GOALS_WITHOUT_CHECK: Sdk = ${JSON.stringify(generateSdk(GOAL_TOOLS_WITHOUT_CHECK), null, 2)};`,
);
