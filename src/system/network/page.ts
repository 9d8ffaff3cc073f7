// Fetches a page, hop by hop. Only an address that the guards have allowed is connected to.

import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { codeOf, messageOf } from "#guards/errors.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import { type Body, decodeBody } from "./body.ts";
import { exchange, type Limits, type Response, TimeLimit } from "./http.ts";
import type { Page, Visit } from "./web.ts";
import { webUrl } from "./web.ts";

export type Resolver = (name: string) => Promise<string[]>;

type Answer = { location: string } | Content;

const CONVERSION_MILLISECONDS = 15_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = { accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

export async function fetchPage(start: string, visit: Visit, limits: Limits, resolve = systemResolver): Promise<Page> {
  const time = new TimeLimit(limits.milliseconds, visit.signal);
  let url = webUrl(start);
  for (let hop = 0; hop <= limits.redirects; hop++) {
    // Before the look-up, which would already tell a name server the host.
    await visit.clear(url.href);
    const addresses = await time.spend(url.host, (signal) => unlessAborted(addressesOf(url, resolve), signal));
    await visit.clear(url.href, addresses);
    const answer = await time.spend(url.host, (signal) =>
      exchange({ url, addresses, headers: HEADERS, signal }, (response) => answerOf(response, url, limits)),
    );
    if ("body" in answer) {
      // With time of its own, so that what arrived before the limit can still be read.
      const reading = new TimeLimit(CONVERSION_MILLISECONDS, visit.signal);
      const text = await reading.spend(`Reading ${url.href}`, (signal) => pageText(answer, limits.bytes, signal));
      return { url: url.href, status: answer.status, contentType: answer.contentType, text };
    }
    url = webUrl(answer.location, url);
  }
  throw new Error(`Gave up after ${limits.redirects} redirects, at ${url.href}. It may need a login; try another URL.`);
}

async function systemResolver(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

async function addressesOf(url: URL, resolve: Resolver): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(host)) return [host];
  try {
    const addresses = await resolve(host);
    if (addresses.length === 0) throw new Error("it has no address");
    return [...new Set(addresses)];
  } catch (error) {
    throw new Error(`Cannot find ${host} (${codeOf(error) || messageOf(error)}). Check its spelling and the network.`);
  }
}

async function answerOf({ status, header, read }: Response, url: URL, limits: Limits): Promise<Answer> {
  const location = header("location");
  if (location && REDIRECTS.includes(status)) return { location: escapeBytes(location) };
  const contentType = header("content-type");
  if (status < 300) refuseBinaryType(contentType, url);
  const body = await read(limits.bytes);
  if (body.cut && body.bytes.length === 0) throw new Error(`Nothing could be read from ${url.href}: ${body.cut}.`);
  return { url, status, contentType, body };
}

/** A header arrives one character to a byte, and servers do put raw UTF-8 in a redirect. */
function escapeBytes(location: string): string {
  return location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
}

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
function refuseBinaryType(contentType: string, url: URL): void {
  const type = mediaType(contentType);
  if (BINARY_TYPE.test(type) && !TEXT_ALL_THE_SAME.test(type)) throw notText(url, type);
}

async function pageText(content: Content, limit: number, signal: AbortSignal): Promise<string> {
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
