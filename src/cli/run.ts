import type { Emit } from "#agent/events.ts";
import { kindOf } from "#config/files-below.ts";
import { resultText } from "#conversation/commands/saved.ts";
import type { Draft } from "#conversation/conversation.ts";
import { findScripts, inputsFor, readScript } from "#extensions/saved/scripts.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { nearest } from "#guards/nearest.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { printable } from "#text/printable.ts";
import { jsonView, TextView } from "./event-views.ts";
import type { Flags } from "./flags.ts";
import { type Invocation, loadSetup, type Setup } from "./invocation.ts";
import { oneTurn } from "./one-turn.ts";
import { EXIT, readStdin, stderr, stdout } from "./process.ts";

export async function run(invocation: Invocation): Promise<number> {
  const { flags, words } = invocation;
  const [name] = words;
  if (name === undefined || words.length > 1) {
    throw new ConfigError(
      "run takes one program: cst-ptc run NAME or FILE, or - for stdin. Give inputs as --input KEY=VALUE. To send a prompt, put it in quotes.",
    );
  }
  const given = Object.fromEntries((flags.input ?? []).map(readInput));
  const setup = await loadSetup(invocation, "basic");
  return runDraft(setup, flags, { ...(await draftOf(name, given, setup)), name: `run ${name}` });
}

/** One program with no model: what it prints and returns on stdout, its calls on stderr. */
export async function runDraft(setup: Setup, flags: Flags, draft: Draft): Promise<number> {
  const dry = flags["dry-run"] ? await (await import("./dry-run.ts")).beginDryRun(setup) : undefined;
  const platform = localPlatform(setup, { flags, sharesExtensions: true, copy: dry?.copy });
  const view = flags.json ? jsonView() : resultView();
  const done = await oneTurn(platform, {
    kind: "run",
    // `done` stays the last event, so a dry run holds it back until it has the diff.
    emit: (event) => (dry && event.type === "done" ? undefined : view(event)),
    start: (conversation) => conversation.runProgram({ ...draft, check: flags.check }),
  });
  if (!dry) return EXIT[done.status];
  const diff = await dry.patch(platform.secrets);
  if (flags.json) stdout(`${JSON.stringify({ type: "dry_run", diff })}\n`);
  else stdout(process.stdout.isTTY ? printable(diff) : diff);
  view(flags.json ? done : { ...done, changed: [] });
  if (!flags.json) stderr(`${dry.summary(diff)}\n`);
  return EXIT[done.status];
}

function readInput(pair: string): [string, string] {
  const at = pair.indexOf("=");
  if (at < 1) throw new ConfigError(`--input ${pair} names no input. Write --input KEY=VALUE.`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

/** A file wins over a script of the same name, and a script over a folder. */
async function draftOf(name: string, given: Record<string, string>, { extensions }: Setup): Promise<Draft> {
  const scripts = name === "-" || kindOf(name) === "file" ? [] : findScripts(extensions.place);
  const script = scripts.find((script) => script.name === name.toLowerCase());
  if (script) return { text: script.text, inputs: inputsFor(script, given), isScript: true };
  const text = name === "-" ? await readStdin() : readTextFile(name);
  if (text !== undefined) return { text, inputs: inputsFor(readScript({ name, origin: "user", text }), given) };
  const near = nearest(
    name,
    scripts.map(({ name }) => name),
  );
  const cure = near ? `Did you mean the script ${near}?` : "Check the path, or see cst-ptc scripts.";
  throw new ConfigError(`The program ${name} does not exist. ${cure}`);
}

function resultView(): Emit {
  const view = new TextView({ write: stderr });
  return (event) => {
    if (event.type === "result") stdout(printable(resultText(event)));
    if (event.type !== "program") view.show(event);
  };
}
