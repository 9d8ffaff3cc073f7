// The rows inside a program's card: its calls, their output, and its subagents.
import { type CallRow, type Calls, faultOf, isLarge, MOST_LISTED } from "#conversation/transcript/calls.ts";
import { totalCounts } from "#conversation/transcript/diffs.ts";
import { ATTEMPT_STATES, type Subagent } from "#conversation/transcript/items.ts";
import type { OutputTail } from "#conversation/transcript/output.ts";
import { runsCommand, subjectOf } from "#text/call-summary.ts";
import { duration, spending, wholeSeconds } from "#text/figures.ts";
import { plainOutput } from "#text/printable.ts";
import type { Look } from "../look.ts";
import { drawCounts, drawDiffs } from "./diffs.ts";
import type { Highlighter } from "./highlighter.ts";
import { cut, cutBefore, dotted, firstLines, hang, oneLine, safe, spinner, wrap } from "./lines.ts";

const LONGEST_REASON = 2000;
const FOLDED_ERROR_LINES = 4;
const FOLDED_OUTPUT_LINES = 6;

interface RowView {
  look: Look;
  width: number;
  open: boolean;
  /** Folded, a finished command that succeeded shows no output, not even the last one. */
  brief?: boolean;
}

/** `rows` are those of `calls` to show. Below them come the commands that are still running, and their output. */
export function drawCalls(calls: Calls, view: RowView, rows = calls.rows): string[] {
  const { look, width, open } = view;
  const lines = open ? unfolded(calls, rows, view) : folded(calls, rows, view);
  const output = drawOutput(calls.output, look, width - 2, open ? undefined : FOLDED_OUTPUT_LINES);
  const commands = calls.running.flatMap(({ args }) => {
    const rows = hang(`${spinner(look)} ${look.paint.muted("$")} `, oneLine(subjectOf(args)), width, look.paint.bold);
    return open ? rows : firstLines(look, rows, FOLDED_ERROR_LINES);
  });
  const untitled = commands.length === 0 && output.length > 0;
  const titles = untitled ? [look.paint.muted(`$ ${look.say({ en: "output", zh: "输出" })}`)] : commands;
  return [...lines, ...titles, ...output.map((line) => `  ${line}`)];
}

function folded(calls: Calls, rows: readonly CallRow[], view: RowView): string[] {
  // Several commands' output would fill the screen, so only the last one's and that of failures is shown.
  const latest = view.brief ? undefined : rows.findLast(({ output }) => output);
  return rows.flatMap((row) => {
    const group = calls.groupOf(row);
    if (!isLarge(group))
      return drawRow(row.exitCode === 0 && row !== latest ? { ...row, output: undefined } : row, 1, view);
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

const LONGEST_FOLDED_LINE = 500;

/** The last `most` lines of a command's output or, without `most`, all that is kept. */
export function drawOutput(output: OutputTail | undefined, look: Look, width: number, most?: number): string[] {
  const { paint, glyph, say } = look;
  const { text = "", skippedLines } = output?.read() ?? {};
  if (!text.trim()) return [];
  const lines = `${skippedLines === undefined ? "" : glyph.ellipsis}${text.trimEnd()}`.split("\n");
  const all = lines.slice(lines.findIndex((line) => line.trim()));
  const shown = most === undefined || all.length <= most + 1 ? all : all.slice(-most);
  const rows = shown.map(asLastWritten).flatMap((line) => {
    return most === undefined ? wrap(line, width) : cut(look, line.slice(0, LONGEST_FOLDED_LINE), width);
  });
  const hidden = (skippedLines ?? 0) + all.length - shown.length;
  const earlier = `${glyph.ellipsis} ${say({ en: `${hidden} earlier lines`, zh: `前面还有 ${hidden} 行` })}`;
  return (hidden > 0 ? [earlier, ...rows] : rows).map(paint.muted);
}

/** A progress bar rewrites its line after each carriage return. */
function asLastWritten(line: string): string {
  const versions = plainOutput(line).split("\n");
  return safe(versions.findLast((version) => version !== "") ?? "");
}

interface SubagentView extends RowView {
  highlighter: Highlighter;
}

/** How many finished subagents a folded card lists. */
const MOST_ENDED = 8;
const FOLDED_CALL_LINES = 3;

/** The subagents that one program started, each under its role's name. */
export function drawSubagents(all: readonly Subagent[], view: SubagentView): string[] {
  const { paint, glyph, say } = view.look;
  const hidden = new Set(view.open ? [] : all.filter(({ status }) => status !== "running").slice(0, -MOST_ENDED));
  const lines = all.flatMap((subagent) => (hidden.has(subagent) ? [] : drawSubagent(subagent, view)));
  const earlier = say({ en: `${hidden.size} more subagents have ended`, zh: `另有 ${hidden.size} 个子 agent 已结束` });
  return hidden.size > 0 ? [paint.muted(`${glyph.ellipsis} ${earlier}`), ...lines] : lines;
}

function drawSubagent(subagent: Subagent, view: SubagentView): string[] {
  const { calls, status, attempt } = subagent;
  const rows =
    view.open || status === "running" ? drawCalls(calls, { ...view, width: view.width - 2, brief: true }) : [];
  const diffs =
    view.open && attempt?.diffs
      ? drawDiffs(attempt.diffs, attempt.unlisted ?? 0, { ...view, width: view.width - 2 })
      : [];
  const shown = view.open ? [...rows, ...diffs] : rows.slice(-FOLDED_CALL_LINES);
  return [subagentHeading(subagent, view), ...shown.map((line) => `  ${line}`)];
}

function subagentHeading(
  { agent, description, status, clock, calls, attempt, usage, id }: Subagent,
  view: RowView,
): string {
  const { look, width } = view;
  const { paint, say } = look;
  const { count, refused } = calls;
  const figures = dotted(look, [
    attempt !== undefined && attemptState(attempt, look),
    !!attempt?.diffs?.length && drawCounts(look, totalCounts(attempt.diffs)),
    attempt !== undefined && usage !== undefined && paint.muted(spending(usage)),
    !attempt &&
      count > 0 &&
      paint.muted(say({ en: `${count} ${count === 1 ? "call" : "calls"}`, zh: `${count} 次调用` })),
    refused > 0 && paint.warn(say({ en: `${refused} refused`, zh: `${refused} 次被拒绝` })),
    status === "interrupted" && paint.warn(say({ en: "stopped", zh: "已停止" })),
    status === "running" && paint.muted(wholeSeconds(Date.now() - clock.began)),
    clock.ms !== undefined && paint.muted(duration(clock.ms)),
  ]);
  const title = `${subagentMark(attempt?.state === "failed" ? "error" : status, look)} ${paint.keyword(`[${attempt ? `#${id}` : oneLine(agent)}]`)} ${oneLine(description)}`;
  return cutBefore(look, title, `  ${figures}`, width);
}

function attemptState({ state }: NonNullable<Subagent["attempt"]>, { paint, say }: Look): string {
  const [words, tone] = ATTEMPT_STATES[state];
  return paint[tone === "plain" ? "muted" : tone](say(words));
}

function subagentMark(status: Subagent["status"], look: Look): string {
  const { paint, glyph } = look;
  if (status === "running") return spinner(look);
  if (status === "ok") return paint.good(glyph.ok);
  return (status === "error" ? paint.bad : paint.warn)(glyph.failed);
}
