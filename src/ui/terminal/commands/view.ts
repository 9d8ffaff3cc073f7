// The commands that only the terminal has: what is shown, the keys, and leaving.
import { type Command, oneOf } from "#conversation/commands/command.ts";
import type { Part } from "#conversation/commands/result.ts";
import { ACTIONS, namesOf } from "../keys/actions.ts";
import type { Words } from "../look.ts";
import type { Screen, Terminal } from "../terminal.ts";

const ON_OFF = ["on", "off"] as const;

export function viewCommands(screen: Screen, terminal: Terminal): Command[] {
  const toggle = (part: Parameters<Screen["toggle"]>[0], words: Record<"help" | "on" | "off", Words>): Command => ({
    name: part,
    usage: "[on|off]",
    help: words.help,
    whileBusy: true,
    words: ON_OFF,
    run: (rest) => (screen.toggle(part, rest ? oneOf(rest, ON_OFF) === "on" : undefined) ? words.on : words.off),
  });
  return [
    {
      name: "keys",
      help: { en: "List the keys", zh: "列出快捷键" },
      whileBusy: true,
      run: (_rest, { say }) => ({ type: "page", title: say({ en: "Keys", zh: "按键" }), parts: keyParts(terminal) }),
    },
    {
      name: "copy",
      help: { en: "Copy the last answer", zh: "复制上一条回复" },
      whileBusy: true,
      run(_rest, { conversation }) {
        const answer = conversation.history.lastAnswer();
        if (!answer) return { en: "There is no answer to copy yet.", zh: "还没有可复制的回复。" };
        terminal.display.copy(answer);
        return {
          en: "Copied the last answer, if your terminal allows it (OSC 52).",
          zh: "已复制上一条回复（需要终端支持 OSC 52）。",
          tone: "good",
        };
      },
    },
    toggle("details", {
      help: { en: "Unfold or fold every program", zh: "展开或折叠全部程序" },
      on: { en: "Programs are shown in full.", zh: "程序已全部展开。" },
      off: { en: "Programs are folded.", zh: "程序已折叠。" },
    }),
    toggle("thinking", {
      help: { en: "Unfold or fold every thought", zh: "展开或折叠全部思考" },
      on: { en: "Thoughts are shown in full.", zh: "思考已全部展开。" },
      off: { en: "Thoughts are folded.", zh: "思考已折叠。" },
    }),
    toggle("sidebar", {
      help: { en: "Show or hide the sidebar", zh: "显示或隐藏侧栏" },
      on: { en: "The sidebar is on. It shows from 120 columns.", zh: "侧栏已打开，窗口达到 120 列时显示。" },
      off: { en: "The sidebar is off.", zh: "侧栏已关闭。" },
    }),
    toggle("mouse", {
      help: { en: "Turn the mouse on or off", zh: "开关鼠标" },
      on: { en: "The mouse is on: scroll, click, and drag to copy.", zh: "鼠标已打开：可滚动、点击、拖动复制。" },
      off: { en: "The mouse is off, so your terminal selects text.", zh: "鼠标已关闭，改用终端自带的选择。" },
    }),
    {
      name: "quit",
      help: { en: "Leave now", zh: "立即退出" },
      whileBusy: true,
      run: () => void screen.quit(),
    },
    {
      name: "exit",
      help: { en: "Leave once the turn has ended", zh: "等当前回合结束后退出" },
      whileBusy: true,
      async run(_rest, { conversation, say }) {
        const waiting = {
          en: "Leaving when this turn ends. /quit leaves now.",
          zh: "本回合结束后退出。/quit 可立即退出。",
        };
        if (conversation.status.busy) screen.note(say(waiting));
        await conversation.idle();
        screen.quit();
        return undefined;
      },
    },
  ];
}

export function keyParts({ keymap, look: { say } }: Terminal): Part[] {
  const none = say({ en: "(none)", zh: "（未绑定）" });
  const rows = namesOf(ACTIONS).map(
    (action) => [keymap.labels(action).join(", ") || none, `${say(ACTIONS[action].help)} [${action}]`] as const,
  );
  const skipped = say({ en: "Skipped in keybinds.json:", zh: "keybinds.json 中被跳过的条目：" });
  const closing = say({
    en: "To change a key, give the [name] of its action in keybinds.json, in the config folder.",
    zh: "要改按键，请在配置目录的 keybinds.json 中使用方括号里的动作名。",
  });
  return [keymap.faults.length > 0 ? [skipped, ...keymap.faults].join("\n  ") : "", rows, closing];
}
