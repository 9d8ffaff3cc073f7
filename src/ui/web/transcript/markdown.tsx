// Tokens become elements. Nothing that the model writes is ever parsed as HTML.
import type { MarkedToken, Token, Tokens } from "marked";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { printable } from "#text/printable.ts";
import { Code } from "../parts/code.tsx";
import { CopyButton } from "../parts/copy-button.tsx";
import { GrowingMarkdown, safeAddress, withoutEntities } from "./markdown-tokens.ts";

const DEEPEST = 24;
/** The page's own headings take the levels above. */
const TOP_HEADING = 3;

export function Markdown({ text, isWhole }: { text: string; isWhole: boolean }) {
  const { growing, drawn } = useMemo(
    () => ({ growing: new GrowingMarkdown(), drawn: new WeakMap<Token, ComponentChild>() }),
    [],
  );
  const blocks = growing.tokens(text, isWhole).map((token) => {
    if (!drawn.has(token)) drawn.set(token, draw(token, 0));
    return drawn.get(token);
  });
  return <div class="markdown">{blocks}</div>;
}

function drawAll(tokens: readonly Token[], depth: number): ComponentChild[] {
  return tokens.map((token) => draw(token, depth + 1));
}

function draw(given: Token, depth: number): ComponentChild {
  if (depth > DEEPEST) return printable(given.raw);
  // No extension is in use, so there are no other kinds.
  const token = given as MarkedToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p dir="auto">{drawAll(token.tokens, depth)}</p>;
    case "heading":
      return h(`h${Math.min(6, TOP_HEADING + token.depth - 1)}`, { dir: "auto" }, drawAll(token.tokens, depth));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, drawAll(token.tokens, depth));
    case "hr":
    case "br":
      return h(token.type, null);
    case "list":
      return h(token.ordered ? "ol" : "ul", token.ordered ? { start: token.start } : null, drawAll(token.items, depth));
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{drawAll(token.tokens, depth)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled aria-label={token.checked ? "Done" : "To do"} />;
    case "table":
      return drawTable(token, depth);
    case "code":
      return <Fence text={token.text} language={token.lang?.split(/\s/, 1)[0] ?? ""} />;
    case "codespan":
      return <code>{printable(token.text)}</code>;
    case "link":
      if (token.autolink) return drawLink(token.href, printable(token.text));
      return drawLink(withoutEntities(token.href), drawAll(token.tokens, depth));
    case "image":
      // Loading it would tell its host whatever the model put in the address.
      return drawLink(withoutEntities(token.href), `[image: ${printable(token.text) || "no description"}]`);
    case "html":
      if (token.block) return <p class="plain">{printable(token.text.trimEnd())}</p>;
      return /^<br\s*\/?>$/i.test(token.text) ? <br /> : printable(token.text);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? drawAll(token.tokens, depth) : printable(withoutEntities(token.text));
  }
}

function drawLink(href: string, words: ComponentChild): ComponentChild {
  const address = safeAddress(href);
  if (!address) return words;
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {words}
    </a>
  );
}

function drawTable({ header, rows }: Tokens.Table, depth: number): ComponentChild {
  const drawRow = (cells: Tokens.TableCell[]) =>
    h(
      "tr",
      null,
      cells.map(({ header, align, tokens }) => h(header ? "th" : "td", { class: align }, drawAll(tokens, depth))),
    );
  return (
    <div class="table">
      <table>
        <thead>{drawRow(header)}</thead>
        <tbody>{rows.map(drawRow)}</tbody>
      </table>
    </div>
  );
}

function Fence({ text, language }: { text: string; language: string }) {
  const code = printable(text);
  return (
    <div class="fence">
      <div class="fence-head">
        <span class="clipped">{printable(language)}</span>
        <CopyButton text={code} what="code" />
      </div>
      <Code text={code} language={language} />
    </div>
  );
}
