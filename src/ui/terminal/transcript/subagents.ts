import type { Subagent } from "#conversation/transcript/items.ts";
import { duration, wholeSeconds } from "#text/figures.ts";
import type { Look } from "../look.ts";
import { drawCalls, type RowView } from "./calls.ts";
import { cutBefore, dotted, oneLine } from "./lines.ts";
import { spinner } from "./spinner.ts";

/** How many finished subagents a folded card lists. */
const MOST_ENDED = 8;
const FOLDED_CALL_LINES = 3;

/** The subagents that one program started, each under its role's name. */
export function drawSubagents(all: readonly Subagent[], view: RowView): string[] {
  const { paint, glyph, say } = view.look;
  const hidden = new Set(view.open ? [] : all.filter(({ status }) => status !== "running").slice(0, -MOST_ENDED));
  const lines = all.flatMap((subagent) => (hidden.has(subagent) ? [] : drawSubagent(subagent, view)));
  const earlier = say({ en: `${hidden.size} more subagents have ended`, zh: `另有 ${hidden.size} 个子 agent 已结束` });
  return hidden.size > 0 ? [paint.muted(`${glyph.ellipsis} ${earlier}`), ...lines] : lines;
}

function drawSubagent(subagent: Subagent, view: RowView): string[] {
  const { calls, status } = subagent;
  const rows = view.open || status === "running" ? drawCalls(calls, { ...view, width: view.width - 2 }) : [];
  const shown = view.open ? rows : rows.slice(-FOLDED_CALL_LINES);
  return [heading(subagent, view), ...shown.map((line) => `  ${line}`)];
}

function heading({ agent, description, status, clock, calls }: Subagent, view: RowView): string {
  const { look, width } = view;
  const { paint, say } = look;
  const { count, refused } = calls;
  const figures = dotted(look, [
    count > 0 && paint.muted(say({ en: `${count} ${count === 1 ? "call" : "calls"}`, zh: `${count} 次调用` })),
    refused > 0 && paint.warn(say({ en: `${refused} refused`, zh: `${refused} 次被拒绝` })),
    status === "interrupted" && paint.warn(say({ en: "stopped", zh: "已停止" })),
    status === "running" && paint.muted(wholeSeconds(Date.now() - clock.began)),
    clock.ms !== undefined && paint.muted(duration(clock.ms)),
  ]);
  const title = `${markOf(status, look)} ${paint.keyword(`[${oneLine(agent)}]`)} ${oneLine(description)}`;
  return cutBefore(look, title, `  ${figures}`, width);
}

function markOf(status: Subagent["status"], look: Look): string {
  const { paint, glyph } = look;
  if (status === "running") return spinner(look);
  if (status === "ok") return paint.good(glyph.ok);
  return (status === "error" ? paint.bad : paint.warn)(glyph.failed);
}
