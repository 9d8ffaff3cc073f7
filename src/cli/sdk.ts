import { declarations, toolNames } from "#conversation/session/tool-set.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { spaced } from "#sdk-gen/assemble.ts";
import { type Invocation, loadSetup } from "./invocation.ts";
import { EXIT, interruption, stdout } from "./process.ts";

export async function printSdk(invocation: Invocation): Promise<number> {
  const setup = await loadSetup(invocation, "basic");
  const platform = localPlatform(setup, { flags: invocation.flags });
  const signal = interruption();
  await setup.extensions.ready(signal);
  if (signal.aborted) return EXIT.interrupted;
  stdout(`${spaced(declarations(platform, toolNames(platform, setup.tuning)))}\n`);
  return EXIT.ok;
}
