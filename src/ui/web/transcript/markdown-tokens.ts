// Splits Markdown into tokens. It stays fast while the text streams, and on any input.
import { Lexer, type Token } from "marked";

/** Inline markup takes time that can grow with the square of its length, so a run past these stays plain. */
const LONGEST_RUN = 6000;
const MOST_MARKS = 500;
/** A quote or list nested deeper than any writer would makes the whole text plain. */
const TOO_DEEP = /^(?:[ \t]{0,8}(?:>|[-+*] |\d{1,9}[.)] )){40}(?![-* ]*$)/m;

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: "\u00a0",
  ndash: "–",
  mdash: "—",
  hellip: "…",
  copy: "©",
  times: "×",
  larr: "←",
  rarr: "→",
};

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    const isSmall = source.length <= LONGEST_RUN && (source.match(/[*_~[]/g)?.length ?? 0) <= MOST_MARKS;
    if (isSmall) return super.inlineTokens(source, tokens);
    tokens.push({ type: "text", raw: source, text: source });
    return tokens;
  }
}

function lex(source: string): Token[] {
  const plain: Token[] = [{ type: "code", raw: source, text: source }];
  try {
    return TOO_DEEP.test(source) ? plain : new BoundedLexer().lex(source);
  } catch {
    // Nesting deep enough to exhaust the stack.
    return plain;
  }
}

/** Lexes a growing text. Blocks that can no longer change keep their tokens, so that they are not drawn again. */
export class GrowingMarkdown {
  #settled: Token[] = [];
  #source = "";

  tokens(text: string, isWhole: boolean): Token[] {
    const source = text.replaceAll("\r\n", "\n");
    // A link may be defined after its use.
    if (isWhole && source.includes("]:")) return lex(source);
    if (!source.startsWith(this.#source)) [this.#settled, this.#source] = [[], ""];
    const rest = source.slice(this.#source.length);
    const fresh = lex(rest);
    const all = [...this.#settled, ...fresh];
    // The last block may yet join the one before it, as the item of a list does.
    const open = fresh.flatMap(({ type }, index) => (type === "space" ? [] : index)).at(-2) ?? 0;
    const closed = fresh.slice(0, open);
    const raw = closed.map(({ raw }) => raw).join("");
    if (rest.startsWith(raw)) [this.#settled, this.#source] = [this.#settled.concat(closed), this.#source + raw];
    return all;
  }
}

export function withoutEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7})|#x([\da-f]{1,6})|([a-z]+));/gi, (entity, decimal, hex, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? entity) : entity;
    const code = decimal ? Number(decimal) : Number.parseInt(hex, 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : entity;
  });
}

/** The address, if it is one that may be offered as a link. */
export function safeAddress(href: string): string | undefined {
  try {
    const { protocol, username, password, href: whole } = new URL(href);
    return ["http:", "https:", "mailto:"].includes(protocol) && !username && !password ? whole : undefined;
  } catch {
    return undefined;
  }
}
