import type { ApprovalRequest } from "#agent/dispatch/approver.ts";
import { type Answer, describeAnswer } from "#guards/policy/answers.ts";
import type { Words } from "#text/words.ts";

export function titleOf(request: ApprovalRequest): Words {
  const { en, zh } = questionOf(request);
  const asker = request.agent ? `[${request.agent}] ` : "";
  return { en: asker + en, zh: asker + zh };
}

function questionOf({ kind, tool }: ApprovalRequest): Words {
  if (kind === "changes") return { en: "Write these changes?", zh: "写入这些更改？" };
  if (kind === "connection") return { en: "Allow this connection?", zh: "允许此连接？" };
  if (kind === "load") return { en: "Let commands load this file?", zh: "允许命令加载此文件？" };
  if (kind === "grant") return { en: "Allow this, and run it again?", zh: "允许此操作并重新运行？" };
  if (kind === "rerun") return { en: "Run it again outside the sandbox?", zh: "在沙箱之外重新运行？" };
  return { en: `Allow ${tool}?`, zh: `允许 ${tool}？` };
}

export const RERUN_WARNING: Words = {
  en: "Outside the sandbox it can do whatever you can.",
  zh: "在沙箱之外，你能做的事它都能做。",
};

/** What an "always" would save. */
export function offerOf(answers: readonly Answer[]): Words {
  const tools = answers.flatMap((answer) => ("tool" in answer ? answer.tool : []));
  if (tools.length > 1 && tools.length === answers.length)
    return { en: `Always allow the tools ${tools.join(", ")}`, zh: `始终允许工具 ${tools.join("、")}` };
  return {
    en: `Always allow ${answers.map(describeAnswer).join(", ")}`,
    zh: `始终允许${answers.map(inChinese).join("、")}`,
  };
}

function inChinese(answer: Answer): string {
  if ("tool" in answer) return `工具 ${answer.tool}`;
  if ("host" in answer) return `连接 ${answer.host}`;
  if ("socket" in answer) return `连接套接字 ${answer.socket}`;
  if ("readable" in answer) return `命令加载 ${answer.readable}`;
  if ("writable" in answer) return `命令写入 ${answer.writable}`;
  if (answer.sandbox === false) return `在沙箱之外运行 \`${answer.command}\``;
  return `${answer.network ? "联网" : ""}运行 \`${answer.command}\``;
}

export const YOLO_QUESTION: Words = {
  en: "Turn on yolo? Commands then run unasked, with no OS sandbox. Rules still hold.",
  zh: "开启 yolo 吗？命令将不经询问、不进沙箱直接运行。规则仍然有效。",
};
