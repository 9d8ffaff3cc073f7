import type { DoneEvent } from "../../agent/events.ts";
import { standingOf } from "../../agent/summary.ts";
import type { Look, Paint, Words } from "../look.ts";
import { changedFiles } from "./changed-files.ts";
import { hang, oneLine, safe } from "./lines.ts";

interface Remark {
  mark: string;
  paint: Paint;
  title: Words;
  detail?: string;
}

/** The files that a turn changed, and whether its work was proven. Nothing for a turn that only talked. */
export function drawTurnEnd(look: Look, done: DoneEvent, width: number): string[] {
  const files = changedFiles(look, done.changed, width - 2).map((line) => `  ${line}`);
  const remark = remarkOn(done, look);
  if (!remark) return files;
  const { mark, paint, title, detail } = remark;
  const heading = paint(look.paint.bold(look.say(title)));
  const text = detail ? `${heading}${look.say({ en: ": ", zh: "：" })}${detail}` : heading;
  return [...files, ...hang(`${paint(mark)} `, text, width)];
}

function remarkOn(done: DoneEvent, { paint, glyph, say }: Look): Remark | undefined {
  const { status, check, goal } = done;
  if (status === "interrupted") {
    return { mark: glyph.refused, paint: paint.warn, title: { en: "Interrupted", zh: "已中断" } };
  }
  if (status === "error") {
    return { mark: glyph.failed, paint: paint.bad, title: { en: "Error", zh: "出错" }, detail: safe(done.error ?? "") };
  }
  const checked = say(checkWords(done));
  switch (standingOf(done)) {
    case "proven":
      return { mark: glyph.ok, paint: paint.good, title: { en: "Proven", zh: "已验证" }, detail: checked };
    case "claimed": {
      const title = { en: "Claimed, not proven", zh: "声称完成，未经验证" };
      return { mark: glyph.pending, paint: paint.warn, title, detail: checked };
    }
    case "unproven": {
      const detail = `${checked}\n${oneLine(check?.detail?.split("\n", 1)[0] ?? "")}`.trim();
      return { mark: glyph.failed, paint: paint.bad, title: { en: "Unproven", zh: "未通过验证" }, detail };
    }
    case "blocked": {
      const detail = safe(goal?.reason ?? say({ en: "the model gave no reason.", zh: "模型没有说明原因。" }));
      return { mark: glyph.refused, paint: paint.warn, title: { en: "Blocked", zh: "受阻" }, detail };
    }
    case undefined:
      return undefined;
  }
}

function checkWords({ check, goal }: DoneEvent): Words {
  if (!check) return { en: "no check was run.", zh: "没有运行检查。" };
  const command = `\`${oneLine(check.command)}\``;
  const en = `${check.by === "user" ? "your" : "the model's"} check, ${command},`;
  const zh = `${check.by === "user" ? "你" : "模型"}的检查 ${command}`;
  if (check.outcome !== "passed") return { en: `${en} did not pass.`, zh: `${zh} 未通过。` };
  if (goal?.proven) return { en: `${en} passed.`, zh: `${zh} 已通过。` };
  return { en: `${en} passed before the last changes.`, zh: `${zh} 通过之后又有改动。` };
}
