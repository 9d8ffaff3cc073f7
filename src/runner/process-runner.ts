// The executable's runner: a second copy of itself.

import { createChildRunner } from "./child-runner.ts";
import type { Limits, Runner } from "./program.ts";
import { spawnSelf } from "./spawn-self.ts";

export function createProcessRunner(limits: Limits): Runner {
  return createChildRunner(limits, () => spawnSelf(["--internal-runner", String(limits.memoryMb)]));
}
