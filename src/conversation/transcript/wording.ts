// The words that every front end uses for how a card or a turn ended, and for the events that are shown as a note.
import type { DoneEvent } from "#agent/events.ts";
import type { UndoEntry } from "#log/entry.ts";
import type { ProgramError } from "#runner/program.ts";
import { duration, tokenCount } from "#text/figures.ts";
import { shortened, shown } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { EventOf } from "../conversation.ts";
import type { CardItem, Tone } from "./items.ts";

export interface Outcome {
  title: Words;
  tone: Tone;
  /** The symbol before the title, where a front end draws one. */
  mark?: "ok" | "pending" | "refused" | "failed";
  detail?: Words;
  /** The first line of why a check did not pass. */
  cause?: string;
}

const MOST_NAMES = 8;

const ERRORS: Record<ProgramError["kind"], Words> = {
  syntax: { en: "Syntax error", zh: "语法错误" },
  type: { en: "Type error", zh: "类型错误" },
  runtime: { en: "Error", zh: "运行错误" },
  denied: { en: "Stopped by a refusal", zh: "因被拒绝而停止" },
  tool: { en: "Stopped by a failed call", zh: "因调用失败而停止" },
  timeout: { en: "Out of time", zh: "超时" },
  memory: { en: "Out of memory", zh: "内存不足" },
  aborted: { en: "Stopped", zh: "已停止" },
};

export function cardOutcome({ kind, ending }: CardItem): Outcome {
  if (!ending) return { title: { en: "Running", zh: "运行中" }, tone: "plain" };
  if (ending.type === "unfinished") return { title: { en: "Did not finish", zh: "未完成" }, tone: "warn" };
  if (ending.type === "check") {
    return ending.passed ? passed({ en: "Passed", zh: "通过" }) : failed({ en: "Did not pass", zh: "未通过" });
  }
  const { ok, error } = ending;
  if (ok) return { title: { en: "Done", zh: "完成" }, tone: "good" };
  if (!error) return failed({ en: "Failed", zh: "失败" });
  if (error.kind === "aborted") return { title: ERRORS.aborted, tone: "warn" };
  if (kind === "command") return failed(asWords(error.message.replace(/\.$/, "")));
  return error.kind === "denied" ? stopped(ERRORS.denied) : failed(ERRORS[error.kind]);
}

/** Whether the turn's work was proven, or why it stopped. Undefined for a turn that only talked. */
export function turnOutcome(done: DoneEvent): Outcome | undefined {
  const outcome = statusOutcome(done);
  if (!done.replacedChecks || done.status === "error") return outcome;
  const before = done.replacedChecks.map((check) => `\`${check}\``).join(", ");
  const now = `\`${done.goal?.check}\``;
  const { detail = asWords(""), ...rest } = outcome ?? stopped({ en: "Check replaced", zh: "检查已被替换" });
  const en = `${detail.en} The model replaced ${before}, which had not passed, with ${now}.`.trim();
  const zh = `${detail.zh}模型把未通过的 ${before} 换成了 ${now}。`;
  return { ...rest, tone: rest.tone === "good" ? "warn" : rest.tone, detail: { en, zh } };
}

function statusOutcome(done: DoneEvent): Outcome | undefined {
  const { status, goal, check, changed, error } = done;
  switch (status) {
    case "interrupted":
      return stopped({ en: "Interrupted", zh: "已中断" });
    case "error":
      return { ...failed({ en: "Error", zh: "出错" }), detail: error ? asWords(error) : undefined };
    case "blocked": {
      const detail = goal?.reason
        ? asWords(goal.reason)
        : { en: "the model gave no reason.", zh: "模型没有说明原因。" };
      return { ...stopped({ en: "Blocked", zh: "受阻" }), detail };
    }
    case "unproven": {
      const cause = check?.detail?.split("\n", 1)[0];
      return { ...failed({ en: "Unproven", zh: "未通过验证" }), detail: checkWords(done), cause };
    }
    case "ok": {
      const detail = checkWords(done);
      if (check?.outcome === "passed" && goal?.proven) return { ...passed({ en: "Proven", zh: "已验证" }), detail };
      const title = { en: "Claimed, not proven", zh: "声称完成，未经验证" };
      return changed.length > 0 ? { title, tone: "warn", mark: "pending", detail } : undefined;
    }
  }
}

/** In English, for a front end that draws no marks. */
export function outcomeLine({ title, detail, cause = "" }: Outcome): string {
  return detail ? `${title.en}: ${detail.en} ${cause}`.trimEnd() : `${title.en}.`;
}

/** How a turn ended, as lines of plain text. An error is left to the caller. */
export function summaryOf(done: DoneEvent): string[] {
  const { changed, status } = done;
  const more = changed.length > MOST_NAMES ? `, and ${changed.length - MOST_NAMES} more` : "";
  const files = changed.length > 0 ? [`Changed: ${changed.slice(0, MOST_NAMES).join(", ")}${more}`] : [];
  const outcome = status !== "error" && turnOutcome(done);
  if (!outcome) return files;
  return status === "interrupted" ? [outcomeLine(outcome), ...files] : [...files, outcomeLine(outcome)];
}

function checkWords({ check, goal }: DoneEvent): Words {
  if (!check) {
    if (!goal) return { en: "there was no goal with a check.", zh: "没有带检查命令的目标。" };
    if (goal.check) return { en: "the goal's check was not run.", zh: "没有运行目标的检查命令。" };
    return { en: "the goal had no check.", zh: "目标没有检查命令。" };
  }
  const en = `${check.by === "user" ? "your" : "the model's"} check, \`${check.command}\`,`;
  const zh = `${check.by === "user" ? "你" : "模型"}的检查 \`${check.command}\``;
  if (check.outcome !== "passed") return { en: `${en} did not pass.`, zh: `${zh} 未通过。` };
  if (goal?.proven) return { en: `${en} passed.`, zh: `${zh} 已通过。` };
  return { en: `${en} passed before the last changes.`, zh: `${zh} 通过之后又有改动。` };
}

const passed = (title: Words): Outcome => ({ title, tone: "good", mark: "ok" });
const stopped = (title: Words): Outcome => ({ title, tone: "warn", mark: "refused" });
const failed = (title: Words): Outcome => ({ title, tone: "bad", mark: "failed" });

const MOST_PATHS = 20;
const UNCOVERED = {
  en: "A command in that turn ran with no snapshot, so what it changed stays.",
  zh: "该回合有命令在没有快照的情况下运行，它的改动仍然保留。",
};

export function asWords(text: string): Words {
  return { en: text, zh: text };
}

export function retryWords({ attempt, most, waitMs, reason }: EventOf<"retry">): Words {
  return {
    en: `Retry ${attempt} of ${most}, after ${duration(waitMs)}: ${reason}`,
    zh: `${duration(waitMs)} 后重试 (${attempt}/${most}): ${reason}`,
  };
}

export function compactionWords({ before, after }: EventOf<"compaction">): Words {
  return {
    en: `Compacted the history from about ${tokenCount(before)} to ${tokenCount(after)} tokens.`,
    zh: `已压缩历史：从约 ${tokenCount(before)} 减至 ${tokenCount(after)} token。`,
  };
}

export function undoWords(entry: UndoEntry): Words {
  const { type, label, restored, removed, skipped, left, git = [], uncovered, rewind } = entry;
  const reasons = left ?? skipped.map((path) => ({ path, why: "too large, unreadable or moved in" }));
  const turn = label.trim() ? asWords(`"${shortened(label, 50)}"`) : { en: "a turn", zh: "一个回合" };
  const verb = type === "undo" ? { en: "Undid", zh: "已撤销" } : { en: "Redid", zh: "已重做" };
  const lines = [
    rewind
      ? {
          en: `Put the files back to before ${turn.en}. /undo takes that back.`,
          zh: `文件已恢复到 ${turn.zh} 之前。/undo 可撤销。`,
        }
      : { en: `${verb.en} ${turn.en}.`, zh: `${verb.zh} ${turn.zh}。` },
    ...pathLines({ en: "restored", zh: "已恢复" }, restored),
    ...pathLines({ en: "removed", zh: "已删除" }, removed),
    ...pathLines(
      { en: "skipped", zh: "已跳过" },
      reasons.map(({ path, why }) => `${path} (${why})`),
    ),
    ...git.map((sentence) => asWords(shown(sentence))),
    ...(uncovered ? [UNCOVERED] : []),
  ];
  return { en: lines.map(({ en }) => en).join("\n"), zh: lines.map(({ zh }) => zh).join("\n") };
}

function pathLines(verb: Words, paths: readonly string[]): Words[] {
  const names = paths.slice(0, MOST_PATHS).map((path) => asWords(shown(path)));
  const more = paths.length - MOST_PATHS;
  if (more > 0) names.push({ en: `${more} more`, zh: `另外 ${more} 个` });
  return names.map(({ en, zh }) => ({ en: `  ${verb.en} ${en}`, zh: `  ${verb.zh} ${zh}` }));
}
