// The labels in the editor's borders: the mode and attachments above, key hints below.

import type { Status } from "#conversation/conversation.ts";
import { printable } from "#text/printable.ts";
import type { Action } from "../keys/actions.ts";
import type { Keymap } from "../keys/keymap.ts";
import type { Look, Words } from "../look.ts";
import { dotted } from "../transcript/lines.ts";
import type { Composer } from "./composer.ts";
import type { Borders } from "./prompt-editor.ts";

const IDLE: [Action, Words][] = [
  ["palette", { en: "commands", zh: "命令" }],
  ["toggle_mode", { en: "Build/Plan", zh: "构建/规划" }],
  ["keys", { en: "keys", zh: "快捷键" }],
];
const BUSY: [Action, Words][] = [
  ["cancel", { en: "stops", zh: "取消" }],
  ["send", { en: "queues", zh: "排队" }],
];

const SLOW: [Action, Words] = ["background", { en: "to the background", zh: "转入后台" }];

export function editorBorders(composer: Composer, status: () => Status, keymap: Keymap, look: Look): Borders {
  const { paint, say } = look;
  function mode(): string {
    if (composer.editor.getLines()[0]?.startsWith("!"))
      return paint.warn(say({ en: "Your own command", zh: "你的命令" }));
    return status().planning ? paint.warn(say({ en: "Plan: nothing will be changed", zh: "规划：不做任何改动" })) : "";
  }
  const image = (name: string) => `[${say({ en: "image", zh: "图片" })} ${printable(name).replaceAll("\n", " ")}]`;
  function hint([action, words]: [Action, Words]): string[] {
    const [key] = keymap.labels(action);
    return key ? [paint.muted(`${key} ${say(words)}`)] : [];
  }
  return {
    top: () => dotted(look, [mode(), ...composer.images.map(({ name }) => image(name))]),
    bottom: () =>
      dotted(look, [...(status().busy ? BUSY : IDLE), ...(status().slowCommand ? [SLOW] : [])].flatMap(hint)),
  };
}
