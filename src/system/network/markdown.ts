// HTML as a reader would see it, in Markdown.
import { setImmediate as pause } from "node:timers/promises";
import { ELEMENT_NODE, type ElementNode, type Node, streamHtmlToMarkdown, type TransformPlugin } from "@mdream/js";

const PIECE = 65_536;
const LONGEST_LINK = 4096;
/** Every level of these lengthens every line within it, so deeper ones are flattened. */
const INDENTING = new Set(["blockquote", "ul", "ol", "li"]);
const DEEPEST_INDENT = 8;

const UNSEEN = new Set(["script", "style", "template", "svg", "canvas", "iframe", "object", "select", "nav"]);
const HIDING_STYLE = /(^|;)\s{0,40}(display\s*:\s*none|visibility\s*:\s*hidden)/i;

/** Tags that the library would leave as HTML, or run together. */
const TAG_OVERRIDES = { dl: "div", dt: "p", dd: "p", details: "div", summary: "p", button: "div", aside: "div" };

export interface Markdown {
  text: string;
  /** Why this is not all of it. */
  cut?: string;
}

/** Works a piece at a time, so that a large page neither blocks the process nor outlasts the signal. */
export async function htmlToMarkdown(html: string, url: URL, limit: number, signal: AbortSignal): Promise<Markdown> {
  const options = { hooks: [visibleOnly(), strayRows(), absoluteLinks(url)], plugins: { tagOverrides: TAG_OVERRIDES } };
  let text = "";
  for await (const piece of streamHtmlToMarkdown(inPieces(html.replace(/\r\n?/g, "\n"), signal), options)) {
    text += piece;
    if (text.length > limit) {
      return {
        text: text.slice(0, limit).toWellFormed(),
        cut: `its Markdown is over the limit of ${limit} characters`,
      };
    }
  }
  return { text: text.trim() };
}

function inPieces(html: string, signal: AbortSignal): ReadableStream<string> {
  let at = 0;
  return new ReadableStream({
    async pull(controller) {
      await pause();
      signal.throwIfAborted();
      if (at >= html.length) return controller.close();
      // The parser reads unfinished text again with every piece, so a piece ends after a tag.
      const end = html.indexOf(">", at + PIECE) + 1 || html.length;
      controller.enqueue(html.slice(at, end));
      at = end;
    },
  });
}

function visibleOnly(): TransformPlugin {
  const hidden = new WeakSet<Node>();
  function isLeftOut(node: Node): boolean {
    const out = (node.parent && hidden.has(node.parent)) || (isElement(node) && isHidden(node));
    if (out) hidden.add(node);
    return out;
  }
  return {
    excludesOverflowSubtree: isLeftOut,
    beforeNodeProcess: ({ node }) => ({ skip: isLeftOut(node) || isTooDeep(node) }),
  };
}

function isElement(node: Node): node is ElementNode {
  return node.type === ELEMENT_NODE;
}

function isHidden({ name, attributes }: ElementNode): boolean {
  if (UNSEEN.has(name) || attributes.role === "navigation") return true;
  if (name === "img" && !attributes.src && !attributes.alt) return true;
  // A page that is hidden until its script runs, and inactive tab panels, still count as content.
  if (name === "html" || name === "body" || attributes.role === "tabpanel") return false;
  if (name === "dialog") return attributes.open === undefined;
  if (attributes.hidden !== undefined) return attributes.hidden !== "until-found";
  return attributes["aria-hidden"] === "true" || HIDING_STYLE.test(attributes.style ?? "");
}

function isTooDeep(node: Node): boolean {
  if (!isElement(node) || !INDENTING.has(node.name)) return false;
  let depth = 0;
  for (let above = node.parent; above && depth < DEEPEST_INDENT; above = above.parent) {
    if (above.name === node.name) depth++;
  }
  return depth >= DEEPEST_INDENT;
}

/** The library sets this up only at a well-placed table, and throws on rows and cells elsewhere. */
function strayRows(): TransformPlugin {
  return {
    processAttributes(_element, state) {
      state.tableColumnAlignments ??= [];
    },
  };
}

function absoluteLinks(page: URL): TransformPlugin {
  let base: string | undefined;
  return {
    processAttributes({ name, attributes }) {
      if (name === "base" && attributes.href) base ??= absolute(attributes.href, page.href);
      const key = name === "a" ? "href" : "src";
      const written = attributes[key];
      if (written === undefined) return;
      const link = absolute(written, base ?? page.href);
      if (link) attributes[key] = link;
      else delete attributes[key];
    },
  };
}

/** Undefined for what leads nowhere, such as a script or an image's own data. */
function absolute(link: string, base: string): string | undefined {
  const url = URL.parse(link, base);
  if (!url || /^(javascript|vbscript|data|blob):$/.test(url.protocol)) return undefined;
  return url.href.length > LONGEST_LINK ? undefined : url.href;
}
