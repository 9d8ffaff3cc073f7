import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { declarations, toolNames } from "#conversation/session/tool-set.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { spaced } from "#sdk-gen/assemble.ts";
import { declarationFile, SCRIPTS_TSCONFIG } from "#sdk-gen/declaration-file.ts";
import { printable } from "#text/printable.ts";
import { type Invocation, loadSetup } from "./invocation.ts";
import { EXIT, interruption, stdout } from "./process.ts";

export async function printSdk(invocation: Invocation): Promise<number> {
  const setup = await loadSetup(invocation, "basic");
  const platform = localPlatform(setup, { flags: invocation.flags });
  const signal = interruption();
  await setup.extensions.ready(signal);
  if (signal.aborted) return EXIT.interrupted;
  const names = toolNames(platform, setup.tuning);
  const { out } = invocation.flags;
  // The file is for writing scripts, and the first of them brings run_script in.
  if (out) writeDeclarations(out, declarations(platform, [...names, "run_script"]));
  else stdout(`${spaced(declarations(platform, names))}\n`);
  return EXIT.ok;
}

/** `out` is a folder, or the file itself. A tsconfig.json goes only into a folder that is named, and that has none. */
function writeDeclarations(out: string, sdk: string): void {
  const namesFile = out.endsWith(".d.ts");
  const files = new Map([[namesFile ? out : join(out, "cst-ptc.d.ts"), declarationFile(sdk)]]);
  const config = join(out, "tsconfig.json");
  if (!namesFile && !existsSync(config)) files.set(config, `${JSON.stringify(SCRIPTS_TSCONFIG, null, 2)}\n`);
  for (const [file, text] of files) {
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    } catch (error) {
      throw new ConfigError(`Cannot write ${file} (${messageOf(error)}). Give --out a folder that you can write to.`);
    }
    stdout(printable(`Wrote ${file}\n`));
  }
}
