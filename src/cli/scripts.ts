import { findScripts, inputsUsage } from "#extensions/saved/scripts.ts";
import { partsText } from "#text/parts-text.ts";
import { printable } from "#text/printable.ts";
import { type Invocation, readSetup } from "./invocation.ts";
import { EXIT, stdout } from "./process.ts";

export async function scripts(invocation: Invocation): Promise<number> {
  const all = findScripts((await readSetup(invocation, { fallback: "basic" })).extensions.place);
  if (invocation.flags.json) {
    for (const { text, ...script } of all) stdout(`${JSON.stringify(script)}\n`);
    return EXIT.ok;
  }
  const rows = all.flatMap((script): [string, string][] => [
    [script.name, script.description],
    ["", `${inputsUsage(script)} (${script.origin})`.trim()],
  ]);
  stdout(printable(`${partsText([rows])}\n`));
  return EXIT.ok;
}
