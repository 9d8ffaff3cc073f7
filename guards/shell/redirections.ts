import type { Redirect, Redirection } from "unbash";
import type { CommandEffect, Word } from "../effect.ts";
import { type Context, type Input, obscure } from "./context.ts";
import { addHosts } from "./network.ts";
import { startOf } from "./options.ts";
import { addPath, isStream } from "./paths.ts";
import type { Expander } from "./words.ts";

/** What a command's redirections add to it. */
export interface Redirected {
  input?: Input;
  /** The file that it reads there, or a here-document as written when that is only partly known. */
  inputFile?: Word;
  inputSource?: string;
  /** Its output goes elsewhere. */
  diverted?: boolean;
  changes?: string;
  obscure?: string;
  network?: boolean;
}

export function redirect(redirections: readonly Redirection[], expander: Expander, context: Context): Redirected {
  const result: Redirected = {};
  for (const redirection of redirections) {
    const { descriptor } = redirection;
    if (descriptor?.type === "FileDescriptorVariable") {
      expander.mayRunUnknown(`{${descriptor.name}}`, "a redirection sets a variable");
      expander.state = { ...expander.state, variablesUnknown: true };
    }
    const isInput = descriptor
      ? descriptor.type === "FileDescriptor" && descriptor.value === 0
      : redirection.operator.startsWith("<");
    let input: Input;
    if (redirection.type === "Redirect") input = redirectFile(redirection, result, expander, context);
    else if (redirection.type === "HereDoc") input = textInput(expander.hereDocument(redirection), "");
    else input = redirection.target ? textInput(expander.single(redirection.target), "\n") : "unknown";
    if (isInput && redirection.type === "HereDoc") result.inputSource = redirection.body.text;
    if (isInput) result.input = input;
    else result.diverted = true;
  }
  return result;
}

export function markRedirected(effect: CommandEffect, redirected: Redirected): void {
  if (redirected.changes) effect.changes ??= redirected.changes;
  obscure(effect, redirected.obscure);
  if (redirected.network) effect.network = true;
}

function textInput(text: Word, end: string): Input {
  return typeof text === "string" ? { text: text + end } : "unknown";
}

function redirectFile({ operator, target }: Redirect, result: Redirected, expander: Expander, context: Context): Input {
  const { analysis } = context;
  let input: Input = "unknown";
  for (const path of target ? expander.fields(target) : []) {
    if (operator.endsWith("&") && typeof path === "string" && /^(\d+-?|-)$/.test(path)) continue;
    if (path === "/dev/null") input = "file";
    if (isStream(path)) continue;
    const socket = /^\/dev\/(?:tcp|udp)\/([^/]*)/.exec(startOf(path));
    if (socket) {
      result.changes = "it opens a network connection";
      result.network ||= !addHosts([socket[1] ?? ""], analysis) || typeof path !== "string";
    } else {
      const use = operator === "<" || operator === "<&" ? "read" : "write";
      if (use === "write") result.changes = "it redirects into a file";
      else result.inputFile = path;
      input = "file";
      for (const folder of expander.state.folders) {
        const origin = { analysis, folder, via: "redirection" } as const;
        if (operator === "<>") addPath({ use: "read", path }, origin);
        if (!addPath({ use, path }, origin)) result.obscure = "a redirection's file is not known until it runs";
      }
    }
    if (typeof path !== "string") result.obscure = `${path.source} is not known until it runs`;
  }
  return input;
}
