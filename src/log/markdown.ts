// A session as Markdown. All that a person, a model or a file said is fenced or escaped, so none of it becomes markup.

import { fenced } from "#text/fences.ts";
import type { Entry, Image, ModelCall } from "./entry.ts";
import { readSession } from "./stored-sessions.ts";
import { Tally } from "./tally.ts";
import { turnsOf } from "./turns.ts";

export function exportSession(workspace: string, prefix: string): string {
  const entries = readSession(workspace, prefix);
  const turns = turnsOf(entries).flatMap(({ start, end }, index) => [
    `## Turn ${index + 1}`,
    ...standing(entries.slice(start, end)).flatMap(blocksOf),
  ]);
  return `${[`# ${escaped(new Tally(entries).title || "Session")}`, ...turns].join("\n\n")}\n`;
}

/** A second question among a turn's entries is one whose reply was dropped. */
function standing(entries: Entry[]): Entry[] {
  return entries.slice(0, turnsOf(entries.filter(({ type }) => type !== "rewind"))[0]?.end);
}

function blocksOf(entry: Entry): string[] {
  switch (entry.type) {
    case "user":
      return [
        entry.from && !entry.steering ? "### From cst-ptc" : "### User",
        block(entry.text),
        ...imageNotes(entry.images),
      ];
    case "assistant":
      return ["### Model", ...(entry.text.trim() ? [block(entry.text)] : []), ...entry.calls.flatMap(callBlocks)];
    case "report":
      return [entry.ok ? "Result:" : "Result (failed):", block(entry.text), ...imageNotes(entry.images)];
    case "compaction":
      return ["*From here on, the model saw a summary of the earlier messages.*"];
    case "done":
      return entry.status === "ok" ? [] : [`Ended: ${escaped([entry.status, entry.error].filter(Boolean).join(", "))}`];
    default:
      return [];
  }
}

function callBlocks(call: ModelCall): string[] {
  try {
    const { code, description, inputs } = JSON.parse(call.arguments);
    const given = inputs ? ["Inputs:", block(JSON.stringify(inputs, null, 2), "json")] : [];
    return [`Program: ${escaped(description ?? "")}`.trim(), block(code, "ts"), ...given];
  } catch {
    return [`A call to ${escaped(call.name)}:`, block(call.arguments)];
  }
}

function imageNotes(images: readonly Image[] = []): string[] {
  return images.map(({ name }) => `Image, not included: ${escaped(name)}`);
}

function block(text: string, language = "text"): string {
  return fenced(text.trimEnd(), language);
}

function escaped(text: string): string {
  const line = text.replace(/\s+/g, " ").replace(/[\\`*_[\]#|~$]/g, "\\$&");
  return line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
