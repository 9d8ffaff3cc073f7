// Finds credentials of well-known shapes in a text, by secretlint's recommended rules.
import type * as Preset from "@secretlint/secretlint-rule-preset-recommend";

/**
 * Every rule needs one of these, so the rules load and run only around them: a long run of a token's characters, a
 * password in a URL, or the name that stands before a key.
 */
const CANDIDATE =
  /[\w-]{20,}|:\/\/[^\s/:]{1,100}:[^\s/@]{1,200}@|_authToken=|(?:ccess|CCESS)_?(?:[Kk]ey|KEY)|PRIVATE KEY/g;
/** A digest, or something as long as an image or a signature. */
const NO_TOKEN = /^(?:[\da-f]+|.{1500,})$/;
/** A name such as my-long-folder-name-2. */
const SHORT_WORDS = /^(?:[a-zA-Z\d]{0,9}[-_]){2,}[a-zA-Z\d]{0,9}$/;
const SHORTEST = 20;
const AROUND = { before: 100, after: 400, afterKeyHeader: 10_100 };
/** The first reads files from disk, and with the second a comment could switch the others off. */
const LEFT_OUT = /-(gcp|filter-comments)$/;
/** A password for the user's own machine or a container is part of ordinary set-up. */
const LOCAL_HOST = /^(127\.|0\.0\.0\.0|\[::1]|[^.]*$)|\.(local|localhost|internal)$/;

interface Scanner {
  file?(source: object): unknown;
}

/** Short texts that hold none. Each call's entry repeats some, such as its program's id, which looks like a token. */
const harmless = new Set<string>();
const REMEMBERED = { length: 200, count: 100 };

let scanners: Scanner[] | undefined;
let reported: string[] = [];

/** In every text of `value`. */
export function credentialsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === "object") for (const name in value) credentialsIn(value[name as keyof typeof value], found);
  if (typeof value !== "string" || value.length < SHORTEST) return found;
  const isShort = value.length <= REMEMBERED.length;
  if (isShort && harmless.has(value)) return found;
  const credentials = inText(value);
  if (harmless.size >= REMEMBERED.count) harmless.clear();
  if (isShort && credentials.length === 0) harmless.add(value);
  found.push(...credentials);
  return found;
}

function inText(text: string): string[] {
  // `matchAll` costs far more than a search that finds nothing.
  if (text.search(CANDIDATE) < 0) return [];
  const parts: string[] = [];
  let covered = 0;
  for (const { 0: found, index } of text.matchAll(CANDIDATE)) {
    if (NO_TOKEN.test(found) || (SHORT_WORDS.test(found) && !/key/i.test(found))) continue;
    const end = index + found.length + (found === "PRIVATE KEY" ? AROUND.afterKeyHeader : AROUND.after);
    if (end <= covered) continue;
    const start = Math.max(index - AROUND.before, 0);
    parts.push(start > covered ? "\n" : "", text.slice(Math.max(start, covered), end));
    covered = end;
  }
  if (parts.length === 0) return [];
  scanners ??= loadScanners();
  reported = [];
  const content = parts.join("");
  const source = { content, ext: "", filePath: "", contentType: "text" };
  for (const scanner of scanners) scanner.file?.(source);
  return [...new Set(reported.flatMap(secretPart))];
}

/** The rules are run directly, since secretlint's own engine is asynchronous. A report's message names what was found. */
function loadScanners(): Scanner[] {
  const { rules }: typeof Preset = require("@secretlint/secretlint-rule-preset-recommend");
  const context = {
    createTranslator:
      () =>
      (_id: string, { typeName, ...found }: Record<string, string>) =>
        Object.values(found),
    report: ({ message }: { message: string[] }) => reported.push(...message),
  };
  return rules
    .filter(({ meta }) => !LEFT_OUT.test(meta.id))
    .map((rule) => rule.create(context as never, {}) as Scanner);
}

/** Of a URL, only its user and password. */
function secretPart(found: string): string[] {
  const [, account, host] = /:\/\/([^\s/:]+:[^\s/@]+)@(\[.*?]|[^\s/:?]+)/.exec(found) ?? [];
  if (account && host) return LOCAL_HOST.test(host) ? [] : [account];
  return [found];
}
