// MiniMax's tool calls, as its models write them in text.
import type { ModelCall } from "#log/entry.ts";
import { type Argument, isOwn, isPlainInput, splitArguments } from "./arguments.ts";
import { CUT_OFF, faultyCall, malformedCall } from "./fault.ts";
import { ABOUT_RESULTS, asWord, type Form, type Listener, type Reader } from "./form.ts";
import { INVENTED, lineParts, Prose } from "./prose.ts";
import { CDATA_SPLIT, XmlBlock } from "./xml-block.ts";

export const XML: Form = {
  name: "xml",
  instruction: `To call run_code, write this in your reply:
<minimax:tool_call>
<invoke name="run_code">
<parameter name="description">A few words for the user</parameter>
<parameter name="code">return 6 * 7;</parameter>
</invoke>
</minimax:tool_call>
Values are raw, with nothing escaped; put one that holds these tags in <![CDATA[ and ]]>. A max_output parameter raises the bytes of output you see. Any other is raw text that the program reads as inputs.<name>.
${ABOUT_RESULTS}`,
  write: (calls) => `<minimax:tool_call>\n${calls.map(invoke).join("")}</minimax:tool_call>`,
  reader: (listener) => new XmlReader(listener),
};

/** Inputs whose names cannot be a parameter's go together, as JSON. */
function invoke(call: ModelCall): string {
  const all = splitArguments(call);
  const isNamed = (argument: Argument) => isOwn(argument) || (isPlainInput(argument.key) && argument.key !== "inputs");
  const parameters = all.filter(isNamed);
  const others = all.filter((argument) => !isNamed(argument)).map(({ key, value }) => [key, value]);
  if (others.length > 0) parameters.push({ key: "inputs", value: JSON.stringify(Object.fromEntries(others)) });
  return `<invoke name="${asWord(call.name)}">\n${parameters.map(parameter).join("")}</invoke>\n`;
}

function parameter({ key, value }: Argument): string {
  const raw = !/<\/parameter>|<!\[CDATA\[|^\r?\n/.test(value);
  const written = raw ? value : `<![CDATA[${value.replaceAll("]]>", CDATA_SPLIT)}]]>`;
  return `<parameter name="${key}">${written}</parameter>\n`;
}

const OPENINGS = ["<minimax:tool_call>", "<invoke name="];
/** A tag that follows a backtick is quoted in prose, and opens no block. */
const OPENING = /(?<!`)(<minimax:tool_call>|<invoke name=)/g;
const STRAY_CLOSE = /(?<!`)<\/parameter>/;
const CLOSED_EARLY = "a value holds the call's own closing tags. Put such a value in <![CDATA[ and ]]>";

/** Streams the prose before the first block. The rest is read once the reply has ended. */
class XmlReader implements Reader {
  readonly #listener: Listener;
  readonly #prose: Prose;
  /** From the first block on, or else what may be the start of one. */
  #held = "";
  #opened = false;
  /** The last character that went out as prose. */
  #before = " ";

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#prose = new Prose(listener.prose);
  }

  feed(text: string): void {
    this.#held += text;
    if (this.#opened) this.#listener.framed(text);
    else this.#seekOpening();
  }

  end(cut: boolean): number {
    const text = this.#held;
    let at = 0;
    while (this.#opened && at < text.length && this.#prose.invented === 0) at = this.#readBlock(text, at, cut);
    const cutInTag = cut && !this.#opened && /^<(minimax|invoke)/.test(text) && this.#prose.invented === 0;
    if (cutInTag) this.#listener.call(faultyCall(CUT_OFF));
    else this.#say(text.slice(at));
    this.#prose.end();
    if (this.#prose.invented > 0) this.#listener.call(faultyCall(INVENTED));
    return this.#prose.invented;
  }

  #seekOpening(): void {
    const text = this.#held;
    const opening = nextOpening(this.#before + text, 1) - 1;
    this.#opened = opening < text.length;
    const sure = this.#opened ? opening : partialOpening(text);
    this.#say(text.slice(0, sure));
    this.#before = text[sure - 1] ?? this.#before;
    this.#held = text.slice(sure);
    if (this.#opened) this.#listener.framed(this.#held);
  }

  /** Reads a block and the prose after it, and gives the place of the next block. */
  #readBlock(text: string, start: number, cut: boolean): number {
    this.#prose.frameOpens();
    const block = new XmlBlock(text, start, cut);
    const next = nextOpening(text, block.end);
    const after = text.slice(block.end, next);
    if (STRAY_CLOSE.test(after)) {
      this.#listener.call(malformedCall(CLOSED_EARLY));
      return text.length;
    }
    for (const call of block.calls) this.#listener.call(call);
    this.#say(after.replace(/^\r?\n/, ""));
    return next;
  }

  #say(text: string): void {
    for (const part of lineParts(text)) this.#prose.take(part);
  }
}

/** The text's length if there is none. */
function nextOpening(text: string, from: number): number {
  const search = new RegExp(OPENING);
  search.lastIndex = from;
  return search.exec(text)?.index ?? text.length;
}

/** Where the text ends with the start of an opening tag, or else its length. */
function partialOpening(text: string): number {
  const last = text.lastIndexOf("<");
  return last >= 0 && OPENINGS.some((tag) => tag.startsWith(text.slice(last))) ? last : text.length;
}
