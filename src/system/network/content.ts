// Turns a body into the text that a program gets.
import { type Body, decodeBody } from "./body.ts";

const BINARY_TYPE = /^(image|audio|video|font)\/|^application\/(pdf|zip|gzip|x-gzip|x-tar|wasm|msword|vnd\.openxml)/;
/** Servers give TypeScript files the type of MPEG streams. */
const TEXT_ALL_THE_SAME = /\+(xml|json)$|^video\/(mp2t|vnd\.dlna\.mpeg-tts)$/;
const HTML_START = /^\s*<(!doctype html|html|head|body)\b/i;

export interface Content {
  url: URL;
  status: number;
  contentType: string;
  body: Body;
}

/** Spares the download. Types that tell nothing, like application/octet-stream, are judged by their bytes. */
export function refuseBinaryType(contentType: string, url: URL): void {
  const type = mediaType(contentType);
  if (BINARY_TYPE.test(type) && !TEXT_ALL_THE_SAME.test(type)) throw notText(url, type);
}

export async function pageText(content: Content, limit: number, signal: AbortSignal): Promise<string> {
  const { url, status, contentType, body } = content;
  const type = mediaType(contentType);
  const text = decodeBody(body, contentType, type === "" || /(html|xml)$/.test(type));
  if (looksBinary(text)) {
    if (status < 300) throw notText(url, type);
    return "[The body is binary, and is left out.]";
  }
  const html = type === "text/html" || type === "application/xhtml+xml" || (type === "" && HTML_START.test(text));
  if (!html) return noted(text, body.cut);
  const { htmlToMarkdown } = await import("./markdown.ts");
  const markdown = await htmlToMarkdown(text, url, limit, signal);
  return noted(markdown.text, markdown.cut ?? body.cut);
}

function mediaType(contentType: string): string {
  return (contentType.split(";")[0] ?? "").trim().toLowerCase();
}

function looksBinary(text: string): boolean {
  return text.startsWith("%PDF-") || text.slice(0, 8192).includes("\0");
}

function notText(url: URL, type: string): Error {
  return new Error(`${url.href} is binary (${type || "of no stated type"}), not text. Download it with a command.`);
}

function noted(text: string, cut: string | undefined): string {
  return cut ? `${text}\n\n[Truncated: ${cut}]` : text;
}
