import type { Emit, ResultEvent } from "#agent/events.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { printable } from "#text/printable.ts";
import { jsonView, TextView } from "./event-views.ts";
import { type Invocation, loadSetup } from "./invocation.ts";
import { oneTurn } from "./one-turn.ts";
import { EXIT, readStdin, stderr, stdout } from "./process.ts";

/** One program with no model: what it prints and returns on stdout, its calls on stderr. */
export async function run(invocation: Invocation): Promise<number> {
  const { flags, words } = invocation;
  const [file] = words;
  if (file === undefined || words.length > 1) {
    throw new ConfigError(
      "run takes one program: cst-ptc run FILE, or - for stdin. To send a prompt, put it in quotes.",
    );
  }
  const setup = await loadSetup(invocation, "basic");
  const code = file === "-" ? await readStdin() : readTextFile(file);
  if (code === undefined) throw new ConfigError(`The program ${file} does not exist. Check the path.`);

  const done = await oneTurn(localPlatform(setup, { flags, sharesExtensions: true }), {
    kind: "run",
    emit: flags.json ? jsonView() : resultView(),
    start: (conversation) => conversation.runProgram({ text: code, name: `run ${file}`, check: flags.check }),
  });
  return EXIT[done.status];
}

function resultView(): Emit {
  const view = new TextView({ write: stderr });
  return (event) => {
    if (event.type === "result") stdout(printable(event.output + valueText(event)));
    if (event.type !== "program") view.show(event);
  };
}

function valueText({ value }: ResultEvent): string {
  if (value === undefined) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.endsWith("\n") ? text : `${text}\n`;
}
