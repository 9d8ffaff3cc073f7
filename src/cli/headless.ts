import type { AnswerSchema } from "#agent/context/answer-schema.ts";
import type { DoneEvent } from "#agent/events.ts";
import { findEndpoint, withKey } from "#config/connection.ts";
import type { Draft } from "#conversation/conversation.ts";
import { OFFERS, offerLine } from "#conversation/offers.ts";
import type { SavedCommand } from "#extensions/saved/saved.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { priceOf } from "#model/providers/price.ts";
import type { Connection } from "#model/providers/provider.ts";
import { requirePrice } from "#platform/local/model.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { costFigure } from "#text/figures.ts";
import { printable } from "#text/printable.ts";
import { jsonView, TextView } from "./event-views.ts";
import { type Invocation, imagesOf, loadSetup, type Setup, sessionOf } from "./invocation.ts";
import { oneTurn } from "./one-turn.ts";
import { EXIT, readStdin, stderr, stdinIsPiped, stdout } from "./process.ts";

/** Runs one turn, with no user to approve calls or answer questions. */
export async function headless(invocation: Invocation): Promise<number> {
  const { flags, words, env } = invocation;
  if (flags["ask-key"]) throw new ConfigError("--ask-key needs a person. Run it alone first, without --headless.");
  const setup = await loadSetup(invocation, "standard");
  const typed = [flags.prompt, words.join(" ")].filter((part) => part?.trim()).join("\n\n");
  const saved = savedDraft(typed, setup);
  if (saved?.isScript) return (await import("./run.ts")).runDraft(setup, flags, saved);
  const connection = withKey(findEndpoint(flags, env, setup.settings, setup.folders.config), env);
  requirePrice(connection, setup.tuning);
  const images = imagesOf(flags);
  const answerSchema = await readOutputSchema(flags["output-schema"]);
  const parts = [saved?.text ?? typed, stdinIsPiped() ? await readStdin() : ""];
  const text = parts.filter((part) => part?.trim()).join("\n\n");
  if (!text && images.length === 0)
    throw new ConfigError("There is nothing to do. Give --prompt TEXT, or pipe the text in.");

  const offer = (["build", "continue"] as const).find((name) => text.trim() === OFFERS[name].line);
  const emit = flags.json ? jsonView() : new TextView({ write: stderr }).show;
  const done = await oneTurn(localPlatform(setup, { flags, connection, sharesExtensions: true }), {
    ...sessionOf(invocation),
    emit,
    start: (conversation) =>
      conversation.send({
        text: offer ? conversation.accept(offer).text : text,
        images,
        check: flags.check,
        answerSchema,
      }),
  });
  if (done.text && !flags.json) stdout(`${printable(done.text.trim())}\n`);
  if (done.offer && !flags.json) stderr(`${offerLine(done.offer, (line) => `run again with -c --prompt "${line}"`)}\n`);
  if (!flags.json) stderr(costLine(done, connection));
  return EXIT[done.status];
}

/** What a prompt that begins with a saved command's `/name` stands for. */
function savedDraft(prompt: string, { extensions }: Setup): Draft | undefined {
  const [, typed, rest = ""] = /^\/(\S+)(?:\s+(.*))?$/s.exec(prompt.trim()) ?? [];
  if (!typed) return undefined;
  const isMeant = ({ name, origin }: SavedCommand): boolean =>
    [name, `${origin}:${name}`].includes(typed.toLowerCase());
  return extensions.savedCommands().find(isMeant)?.draft(rest);
}

/** Empty for a run that broke off with no known cost, since it may have sent nothing. */
function costLine(done: DoneEvent, connection: Connection): string {
  const figure = costFigure(done);
  if (figure) return `Cost: ${figure}\n`;
  if (done.status === "error" || done.status === "interrupted") return "";
  const reason = priceOf(connection) ? "the provider reported no usage" : `no price for ${printable(connection.model)}`;
  return `Cost: unknown (${reason})\n`;
}

async function readOutputSchema(path: string | undefined): Promise<AnswerSchema | undefined> {
  if (path === undefined) return undefined;
  const text = readTextFile(path);
  if (text === undefined) throw new ConfigError(`There is no file ${path}. Give --output-schema a JSON Schema file.`);
  const { AnswerSchema } = await import("#agent/context/answer-schema.ts");
  try {
    return new AnswerSchema(JSON.parse(text));
  } catch (error) {
    throw new ConfigError(`${path} is not a usable JSON Schema: ${messageOf(error)}. Mend it, or give another.`);
  }
}
