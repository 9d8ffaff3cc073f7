// One <minimax:tool_call> block. It only looks like XML: values are raw, and no entity is decoded.
import { type Argument, argumentsFault, joinArguments, listMembers } from "./arguments.ts";
import { type CarriedCall, CUT_OFF, faultyCall, malformedCall } from "./fault.ts";

const OPEN = /<minimax:tool_call>/y;
const CLOSE = /\s*<\/minimax:tool_call>/y;
const INVOKE = /\s*<invoke\s+name=["']?([^"'<>\n]+)["']?\s*>/y;
/** A closing tag counts only with the tag that follows it, so one inside a value or a cut reply confirms nothing. */
const INVOKE_END = /\s*<\/invoke>(?=\s*(<invoke\s|<\/minimax:tool_call>))/y;
const LAST_INVOKE_END = /\s*<\/invoke>\s*(```\s*)?$/y;
const PARAMETER = /\s*<parameter\s+name=["']?([^"'<>\n]+)["']?\s*>/y;
const PARAMETER_END = /<\/parameter>(?=\s*(<parameter\s+name=|<\/invoke>\s*(<invoke\s|<\/minimax:tool_call>|```|$)))/g;
const CDATA_START = /\s*<!\[CDATA\[/y;
const CDATA_END = /\]\]>\s*<\/parameter>/g;

/** How `]]>` is written inside CDATA. */
export const CDATA_SPLIT = "]]]]><![CDATA[>";

export class XmlBlock {
  /** A faulty call, if there is one, is the last. */
  readonly calls: CarriedCall[] = [];
  /** Where the text after it starts. */
  end: number;
  readonly #text: string;
  readonly #cut: boolean;

  constructor(text: string, start: number, cut: boolean) {
    this.#text = text;
    this.end = start;
    this.#cut = cut;
    const fault = this.#readInvokes();
    if (!fault) return;
    this.end = text.length;
    this.calls.push(cut ? faultyCall(CUT_OFF) : malformedCall(fault));
  }

  /** Gives what is wrong, if anything is. */
  #readInvokes(): string | undefined {
    // Some servers drop the outer tag, which is a special token.
    this.#match(OPEN);
    do {
      const name = this.#match(INVOKE)?.[1]?.trim();
      if (!name) return this.#expected('<invoke name="run_code">');
      const given: Argument[] = [];
      const fault = this.#readParameters(given) ?? argumentsFault(name, given);
      if (fault) return fault;
      this.calls.push({ id: "", name, arguments: joinArguments(name, given) });
    } while (!this.#match(CLOSE) && this.end < this.#text.length);
    return undefined;
  }

  #readParameters(given: Argument[]): string | undefined {
    while (!this.#match(INVOKE_END) && (this.#cut || !this.#match(LAST_INVOKE_END))) {
      const key = this.#match(PARAMETER)?.[1]?.trim();
      if (!key) return this.#expected('<parameter name="…">, or </invoke> and </minimax:tool_call>,');
      const value = this.#readValue();
      if (value === undefined) return `parameter ${key} is not closed by </parameter>, then </invoke> or a parameter`;
      const inputs = key === "inputs" && /^\s*\{/.test(value) ? listMembers(value) : [];
      for (const input of inputs) given.push({ ...input, input: true });
      if (inputs.length === 0) given.push({ key, value });
    }
    return undefined;
  }

  #readValue(): string | undefined {
    const quoted = this.#match(CDATA_START);
    const start = this.end;
    const close = this.#match(quoted ? CDATA_END : PARAMETER_END);
    if (!close) return undefined;
    const value = this.#text.slice(start, close.index);
    if (quoted) return value.replaceAll(CDATA_SPLIT, "]]>");
    // When the tags are on lines of their own, those line breaks are not part of the value.
    return /^\r?\n/.test(value) ? value.replace(/^\r?\n|\r?\n$/g, "") : value;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    const search = new RegExp(pattern);
    search.lastIndex = this.end;
    const found = search.exec(this.#text);
    if (found) this.end = search.lastIndex;
    return found;
  }

  #expected(what: string): string {
    const found = this.#text.slice(this.end, this.end + 60).trim();
    return `${what} should come where it ${found ? `has ${JSON.stringify(found)}` : "ends"}`;
  }
}
