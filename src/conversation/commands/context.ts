// /context: what fills the model's window.
import type { ContextPart } from "#agent/context/breakdown.ts";
import { tokenCount } from "#text/figures.ts";
import { shortened } from "#text/printable.ts";
import type { Words } from "#text/words.ts";
import type { Command } from "./command.ts";
import type { Row } from "./result.ts";

const BAR_WIDTH = 10;

const PARTS: Record<ContextPart, Words> = {
  prompt: { en: "System prompt, SDK", zh: "系统提示与 SDK" },
  notes: { en: "Project notes", zh: "项目说明" },
  user: { en: "Your messages", zh: "你的消息" },
  attached: { en: "Attached files", zh: "附加的文件" },
  host: { en: "Summaries, notices", zh: "摘要与提示" },
  replies: { en: "Replies, reasoning", zh: "回复与推理" },
  programs: { en: "Programs", zh: "程序" },
  results: { en: "Programs' results", zh: "程序结果" },
  images: { en: "Images", zh: "图片" },
};

export const CONTEXT: Command = {
  name: "context",
  help: { en: "Show what fills the context window", zh: "查看上下文窗口的占用" },
  whileBusy: true,
  async run(_rest, { conversation, say }) {
    const breakdown = await conversation.history.context();
    const { used, window } = conversation.status.context;
    if (!breakdown || used === 0)
      return { en: "Nothing has been sent to the model yet.", zh: "还没有向模型发送任何内容。" };
    const figure = (tokens: number): string => tokenCount(Math.round(tokens)).padStart(5);
    const shares = Object.entries(PARTS).flatMap(([part, words]): Row[] => {
      const tokens = breakdown.parts[part as ContextPart];
      if (!tokens) return [];
      const share = `${Math.round((100 * tokens) / used)}%`.padStart(4);
      return [
        [say(words), `${figure(tokens)} ${share} ${"#".repeat(Math.round((BAR_WIDTH * tokens) / used))}`.trimEnd()],
      ];
    });
    const largest = breakdown.largest.map(
      ({ part, name, tokens }): Row => [say(PARTS[part]), `${figure(tokens)} ${shortened(name, 44)}`.trimEnd()],
    );
    const [all, free] = [tokenCount(window ?? 0), tokenCount(Math.max(0, (window ?? 0) - used))];
    const total = window
      ? {
          en: `${tokenCount(used)} of ${all} tokens are in use, and ${free} are free.`,
          zh: `已用 ${tokenCount(used)}/${all} token，剩余 ${free}。`,
        }
      : {
          en: `${tokenCount(used)} tokens are in use. The window's size is not known.`,
          zh: `已用 ${tokenCount(used)} token，窗口大小未知。`,
        };
    const advice = {
      en: "The shares are estimates. /compact summarises the history.",
      zh: "各项占比为估算值。/compact 可压缩历史。",
    };
    const parts = [say(total), shares, say({ en: "The largest:", zh: "最大的几项：" }), largest, say(advice)];
    return { type: "page", title: say({ en: "Context", zh: "上下文" }), parts };
  },
};
