import type { ApprovalRequest } from "#agent/dispatch/approver.ts";
import type { Look } from "../look.ts";
import { type Line, Scroller } from "./scroller.ts";
import type { Subject } from "./subject.ts";

/** A call's arguments in full, with its command first. */
export function callSubject(look: Look, { args }: ApprovalRequest): Subject {
  const text = new Scroller(argumentLines(look, args));
  return {
    text,
    summary: "",
    hints: [],
    render: (frame, height) => frame.rows(text.view(frame.inner, height)),
    key: (data) => text.key(data),
    mouse: ({ wheelDelta = 0 }) => text.scroll(wheelDelta),
  };
}

function argumentLines(look: Look, args: unknown): Line[] {
  const fields = Object.entries(typeof args === "object" ? (args ?? {}) : { args });
  const isCommand = ([name, value]: [string, unknown]) => name === "command" && typeof value === "string";
  const command = fields.filter(isCommand).flatMap(([, value]) => commandLines(look, String(value)));
  const others = fields.filter((field) => !isCommand(field)).flatMap(([name, value]) => fieldLines(look, name, value));
  const lines = [...command, ...others];
  return lines.length > 0
    ? lines
    : [{ text: look.say({ en: "No arguments", zh: "没有参数" }), paint: look.paint.muted }];
}

/** Each line of a command gets a prefix, so that a second command cannot look like a wrapped first one. */
function commandLines(look: Look, command: string): Line[] {
  return blockLines(look, command).map((line, index) => ({
    paint: look.paint.bold,
    ...line,
    gutter: index === 0 ? "$ " : "> ",
  }));
}

function fieldLines(look: Look, name: string, value: unknown): Line[] {
  if (value === undefined) return [];
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  if (!text.includes("\n")) return blockLines(look, `${name}: ${text}`);
  return [{ text: `${name}:` }, ...blockLines(look, text).map((line) => ({ ...line, gutter: `${look.glyph.bar} ` }))];
}

/** Long runs of white space are shown as a count, so they cannot push what follows out of sight. */
function blockLines({ say, paint }: Look, text: string): Line[] {
  const lines: Line[] = [];
  let blanks = 0;
  for (const line of text.split("\n")) {
    if (/^[ \t]*$/.test(line)) {
      blanks++;
      continue;
    }
    if (blanks === 1) lines.push({ text: "" });
    if (blanks > 1)
      lines.push({ text: say({ en: `[${blanks} blank lines]`, zh: `[${blanks} 个空行]` }), paint: paint.warn });
    blanks = 0;
    const counted = ({ length }: string) => say({ en: ` [${length} spaces] `, zh: ` [${length} 个空格] ` });
    lines.push({ text: line.replace(/[\p{Zs}\t]{40,}/gu, counted) });
  }
  return lines;
}
