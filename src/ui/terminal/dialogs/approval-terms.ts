import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { ApprovalRequest } from "#agent/dispatch/approver.ts";
import { offerOf, RERUN_WARNING } from "#conversation/approval-words.ts";
import type { Look } from "../look.ts";
import type { Line } from "./scroller.ts";
import { oneLine } from "./shown-text.ts";

/** The rows that stay in sight under the subject, and the full text of any that had to be cut short. */
export interface Terms {
  reasons: string[];
  answers: string[];
  footnotes: Line[];
}

export function approvalTerms(look: Look, request: ApprovalRequest, width: number, height: number): Terms {
  const { paint, say, glyph } = look;
  const footnotes: Line[] = [];
  const keyed = (key: string, text: string) => `${paint.bold(paint.accent(key))} ${text}`;

  function fitted(texts: readonly string[], room: number, mostRows: number): string[] {
    const rows = texts.flatMap((text) => wrapTextWithAnsi(oneLine(text), Math.max(2, room)));
    if (rows.length <= mostRows) return rows;
    footnotes.push({ text: "" }, ...texts.map((text) => ({ text, prose: true, paint: paint.muted })));
    const mark = `${glyph.ellipsis} ${say({ en: "(scroll for all)", zh: "（滚动查看全部）" })}`;
    return [
      ...rows.slice(0, mostRows - 1),
      truncateToWidth(rows.slice(mostRows - 1, mostRows + 1).join(" ") + mark, room, mark),
    ];
  }

  function offer(key: string, answers: ApprovalRequest["always"]["tool"]): string[] {
    if (!answers) return [];
    const rows = fitted([say(offerOf(answers))], width - 2, Math.max(1, Math.floor(height / 7)));
    return rows.map((row, index) => keyed(index === 0 ? key : " ", row));
  }

  const warning = request.kind === "rerun" ? [paint.bold(paint.bad(say(RERUN_WARNING)))] : [];
  const reasons = fitted(request.reasons, width, Math.max(1, Math.floor(height / 3.5)));
  const plain = [
    keyed("y", say({ en: "Yes, once", zh: "允许一次" })),
    keyed("n", say({ en: "No", zh: "拒绝" })),
    keyed("Tab", say({ en: "No, with a note", zh: "拒绝并说明" })),
  ];
  return {
    reasons: [...warning, ...reasons.map(paint.muted)],
    answers: [plain.join("    "), ...offer("a", request.always.tool), ...offer("p", request.always.prefix)],
    footnotes,
  };
}
