// The wording of the events that are shown as a note.
import type { UndoEntry } from "#log/entry.ts";
import { shortened } from "#text/call-summary.ts";
import { duration, tokenCount } from "#text/figures.ts";
import { shown } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { ConversationEvent } from "../conversation.ts";

type EventOf<Type> = Extract<ConversationEvent, { type: Type }>;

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

export function undoWords({ type, label, restored, removed, skipped, uncovered }: UndoEntry): Words {
  const turn = label.trim() ? asWords(`"${shortened(label, 50)}"`) : { en: "a turn", zh: "一个回合" };
  const verb = type === "undo" ? { en: "Undid", zh: "已撤销" } : { en: "Redid", zh: "已重做" };
  const lines = [
    { en: `${verb.en} ${turn.en}.`, zh: `${verb.zh} ${turn.zh}。` },
    ...pathLines({ en: "restored", zh: "已恢复" }, restored),
    ...pathLines({ en: "removed", zh: "已删除" }, removed),
    ...pathLines(
      { en: "skipped (too large, unreadable or moved in)", zh: "已跳过（过大、不可读或从别处移入）" },
      skipped,
    ),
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
