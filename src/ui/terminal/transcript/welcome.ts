import type { Action } from "../keys/actions.ts";
import type { Keymap } from "../keys/keymap.ts";
import type { Look, Words } from "../look.ts";
import { hang, wrap } from "./lines.ts";

const PITCH: Words = {
  en: "Say what you want done. The model writes programs, and every call they make passes the guards.",
  zh: "说出你想做的事。\n模型编写程序，每次调用都经过守卫。",
};

const SIGNS: [string, Words] = ["/  @  !", { en: "a command, a file, a shell line", zh: "命令、文件、shell 命令" }];

const KEYS: [Action, Words][] = [
  ["palette", { en: "all commands", zh: "全部命令" }],
  ["toggle_output", { en: "unfold the last program", zh: "展开最近的程序" }],
  ["cancel", { en: "stop the agent", zh: "停止当前工作" }],
  ["keys", { en: "all keys", zh: "全部快捷键" }],
];

export function drawWelcome({ paint, say }: Look, keymap: Keymap, width: number): string[] {
  const inner = Math.min(width - 2, 64);
  const rows = [SIGNS];
  for (const [action, words] of KEYS) {
    const [key] = keymap.labels(action);
    if (key) rows.push([key, words]);
  }
  const column = Math.max(...rows.map(([key]) => key.length)) + 3;
  const keys = rows.flatMap(([key, words]) => hang(key.padEnd(column), say(words), inner, paint.muted));
  const lines = ["", paint.accent(paint.bold("cst-ptc")), ...wrap(say(PITCH), inner, paint.muted), "", ...keys];
  return lines.map((line) => `  ${line}`);
}
