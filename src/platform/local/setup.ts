// All that the configuration says, read and checked.

import type { Configuration, SessionSettings } from "#conversation/platform.ts";
import type { Folders } from "#guards/config/folders.ts";
import { isBuiltin, PolicyError, type Scope } from "#guards/policy/policy.ts";
import type { SearchSettings } from "#system/network/search-settings.ts";

export interface Setup extends SessionSettings, Configuration {
  search?: SearchSettings;
}

/** The built-in presets' examples are left to `guard test`: checking examples loads the shell parser. */
export async function requireSoundExamples(scopes: readonly Scope[], folders: Folders): Promise<void> {
  const own = scopes.filter((scope) => !isBuiltin(scope) && scope.policy.rules?.some(({ examples }) => examples));
  if (own.length === 0) return;
  const [{ checkExamples }, { environmentOf }] = await Promise.all([
    import("#guards/policy/examples.ts"),
    import("#guards/config/environment.ts"),
  ]);
  const [failure] = checkExamples(own, environmentOf(folders)).failures;
  if (failure) throw new PolicyError(failure);
}
