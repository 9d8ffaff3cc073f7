// What a slash command gives back: data, which each front end draws in its own way.

import type { FileDiff } from "#system/files/file-diff.ts";
import { partsText } from "#text/parts-text.ts";
import type { Draft } from "../conversation.ts";

export type Row = readonly [label: string, text: string];

/** A paragraph of plain text, or a table. */
export type Part = string | readonly Row[];

export interface CommandChoice {
  label: string;
  detail?: string;
  current?: boolean;
  /** The command that makes this choice. A front end with no dialogs shows it, to be typed. */
  line: string;
}

export interface Choices {
  type: "choices";
  title: string;
  choices: readonly CommandChoice[];
  /** The command that takes any other answer after it. */
  other?: string;
  /** Why some choices are missing. */
  problem?: string;
  /** Fetches choices that are slow to come. Only a front end that asks for `lateChoices` gets it. */
  fetch?(signal?: AbortSignal): Promise<Pick<Choices, "choices" | "problem">>;
}

export type CommandResult =
  /** There is nothing to add to the conversation's own events. */
  | { type: "none" }
  /** `typed` goes back into the message field. A remote client moves to the `session` with that id. */
  | { type: "text"; text: string; tone?: "good"; typed?: string; session?: string }
  /** The line was wrong, or its command failed. With `mayBeMessage`, the user should not have to type it again. */
  | { type: "error"; text: string; mayBeMessage?: boolean }
  | { type: "table"; rows: readonly Row[] }
  /** Too long to put among the messages. */
  | { type: "page"; title: string; parts: readonly Part[] }
  | { type: "diff"; title: string; text: string; files: readonly FileDiff[] }
  | Choices
  /** Nothing has been done yet. A yes runs `line`, and a no shows `declined`. */
  | { type: "confirm"; question: string; line: string; declined: string }
  /** The front end shows `text`, and sends `draft` as it would a typed message. A line that is no command gives this. */
  | { type: "send"; draft: Draft; steering?: boolean; text?: string };

/** A command as a menu lists it. */
export interface CommandListing {
  /** Without the slash. */
  name: string;
  /** What may follow the name. If it starts with a bracket, it may be left out. */
  usage?: string;
  help: string;
  /** It can be used while a turn runs. */
  whileBusy: boolean;
}

export function synopsis({ name, usage }: Pick<CommandListing, "name" | "usage">): string {
  return usage ? `/${name} ${usage}` : `/${name}`;
}

export function needsArgument({ usage }: Pick<CommandListing, "usage">): boolean {
  return usage !== undefined && !usage.startsWith("[");
}

/** For front ends with no dialogs. */
export function asText(result: CommandResult): string {
  switch (result.type) {
    case "none":
      return "";
    case "text":
    case "error":
    case "send":
      return result.text ?? "";
    case "table":
      return partsText([result.rows]);
    case "page":
      return partsText([result.title, ...result.parts]);
    case "diff":
      return result.text;
    case "choices": {
      const rows = result.choices.map(({ line, label, detail, current }): Row => {
        const named = line.endsWith(` ${label}`) ? undefined : label;
        return [`${current ? "*" : " "} ${line}`, [named, detail].filter(Boolean).join(", ")];
      });
      return partsText([result.problem ?? "", `${result.title}. To choose, send one of these:`, rows]);
    }
    case "confirm":
      return `${result.question}\n${result.declined} ${result.line} goes ahead.`;
  }
}
