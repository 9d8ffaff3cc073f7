// A process rather than a thread, since only a kill surely stops a check and gives its memory back.
import { spawnSelf } from "../spawn-self.ts";
import type { TypeChecker } from "../type-checker.ts";
import { createChildChecker } from "./child-checker.ts";

export function createTypeChecker(sdk: string, patienceMs?: number): TypeChecker {
  return createChildChecker(sdk, () => spawnSelf(["--internal-typecheck"]), patienceMs);
}
