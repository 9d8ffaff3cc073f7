import { type CallRow, type Calls, faultOf, isLarge, MOST_LISTED } from "#conversation/transcript/calls.ts";
import { runsCommand } from "#text/call-summary.ts";
import { duration } from "#text/figures.ts";
import type { Look } from "../look.ts";
import { cutBefore, firstLines, hang, oneLine, safe, wrap } from "./lines.ts";
import { drawOutput } from "./output.ts";

const LONGEST_REASON = 2000;
const FOLDED_ERROR_LINES = 4;
const FOLDED_OUTPUT_LINES = 6;

export interface RowView {
  look: Look;
  width: number;
  open: boolean;
}

/** `rows` are those of `calls` to show. Below them comes the output of a command that is still running. */
export function drawCalls(calls: Calls, view: RowView, rows = calls.rows): string[] {
  const { look, width, open } = view;
  const lines = open ? unfolded(calls, rows, view) : folded(calls, rows, view);
  const running = drawOutput(calls.output, look, width - 2, open ? undefined : FOLDED_OUTPUT_LINES);
  if (running.length === 0) return lines;
  const title = look.paint.muted(`$ ${look.say({ en: "output", zh: "输出" })}`);
  return [...lines, title, ...running.map((line) => `  ${line}`)];
}

function folded(calls: Calls, rows: readonly CallRow[], view: RowView): string[] {
  return rows.flatMap((row) => {
    const group = calls.groupOf(row);
    if (!isLarge(group)) return drawRow(row, 1, view);
    return row === group.first ? drawRow({ ...group.last, ms: group.ms }, group.count, view) : [];
  });
}

function unfolded(calls: Calls, rows: readonly CallRow[], view: RowView): string[] {
  const lines = rows.slice(0, MOST_LISTED).flatMap((row) => drawRow(row, 1, view));
  const more = calls.count - MOST_LISTED;
  if (more <= 0) return lines;
  const { paint, glyph, say } = view.look;
  const rest = say({ en: `${more} more. In all:`, zh: `还有 ${more} 次。总计：` });
  return [...lines, paint.muted(`${glyph.ellipsis} ${rest}`), ...folded(calls, rows, view)];
}

/** With a `count` above 1, `row` is the last of that many alike calls, and its time is theirs in all. */
function drawRow(row: CallRow, count: number, view: RowView): string[] {
  const { look, width, open } = view;
  const output = drawOutput(row.output, look, width - 2, open ? undefined : FOLDED_OUTPUT_LINES);
  const below = [...output, ...explanation(row, view)];
  return [heading(row, count, view), ...below.map((line) => `  ${line}`)];
}

function heading(row: CallRow, count: number, { look, width }: RowView): string {
  const { paint, glyph, say } = look;
  const subject = oneLine(look.ascii ? row.subject.replace("…", glyph.ellipsis) : row.subject);
  const last = subject && paint.muted(say({ en: `last: ${subject}`, zh: `最后：${subject}` }));
  const about = count > 1 ? `${paint.bold(`${glyph.times} ${count}`)}  ${last}` : subject;
  const title = `${markOf(row, look)} ${paint.name(oneLine(row.tool))} ${about}`.trimEnd();
  const ending = [verdictOf(row, look), paint.muted(duration(row.ms))].filter(Boolean).join("  ");
  return cutBefore(look, title, `  ${ending}`, width);
}

function markOf({ outcome, tool, exitCode }: CallRow, { paint, glyph }: Look): string {
  if (outcome === "refused") return paint.warn(glyph.refused);
  if (outcome === "failed") return paint.bad(glyph.failed);
  // Without an exit code, it is not known whether a command succeeded.
  return runsCommand(tool) && exitCode === undefined ? paint.muted("$") : paint.good(glyph.ok);
}

function verdictOf({ outcome, exitCode }: CallRow, { paint, say }: Look): string {
  if (outcome === "refused") return paint.warn(say({ en: "refused", zh: "已拒绝" }));
  if (exitCode === undefined) return outcome === "failed" ? paint.bad(say({ en: "failed", zh: "失败" })) : "";
  return (exitCode === 0 ? paint.muted : paint.bad)(say({ en: `exit ${exitCode}`, zh: `退出码 ${exitCode}` }));
}

function explanation(row: CallRow, { look, width, open }: RowView): string[] {
  const { outcome, rule, origin } = row;
  const reason = faultOf(row);
  if (!reason) return [];
  const { paint, glyph, say } = look;
  const text = safe(reason.slice(0, LONGEST_REASON).trim()) + (reason.length > LONGEST_REASON ? glyph.ellipsis : "");
  if (outcome !== "refused") {
    const lines = wrap(text, width - 2);
    return open ? lines : firstLines(look, lines, FOLDED_ERROR_LINES);
  }
  const named = paint.warn(`${say({ en: "rule", zh: "规则" })} ${oneLine(rule)}`);
  const source = origin ? paint.muted(` (${oneLine(origin)})`) : "";
  return [...wrap(named + source, width - 2), ...hang(paint.warn(`${glyph.arrow} `), text, width - 2)];
}
