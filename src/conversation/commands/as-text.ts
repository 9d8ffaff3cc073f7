// A command's result as plain text, for front ends with no dialogs.
import { partsText } from "#text/parts-text.ts";
import type { CommandResult, Row } from "./result.ts";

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
