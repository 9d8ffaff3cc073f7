// Everything that a key can do, under the name that keybinds.json knows it by.
import type { Keybinding } from "@earendil-works/pi-tui";
import type { Words } from "../look.ts";

interface Bindable {
  keys: readonly string[];
  help: Words;
}

const action = (keys: string[], en: string, zh: string): Bindable => ({ keys, help: { en, zh } });
const edit = (id: Keybinding, keys: string[], en: string, zh: string) => ({ id, ...action(keys, en, zh) });
const run = (command: string, keys: string[], en: string, zh: string) => ({ command, ...action(keys, en, zh) });

export const LEADER = "ctrl+x";

/** Actions that `screenActions` performs. */
export const SCREEN_ACTIONS = {
  cancel: action(["escape"], "Stop the turn", "取消当前回合"),
  clear: action(["ctrl+c"], "Stop the turn or clear the message; twice, leave", "取消回合或清空输入；连按两次退出"),
  exit: action(["ctrl+d"], "Leave, when the message is empty", "输入为空时退出"),
  toggle_mode: action(["tab"], "Complete, or switch Build and Plan", "补全，或切换构建 / 规划"),
  cycle_approval: action(["shift+tab"], "Next mode: ask, auto, Plan, yolo", "切换模式：ask、auto、规划、yolo"),
  background: action(["ctrl+b", "<leader> b"], "Send a command to the background", "把运行中的命令转入后台"),
  palette: action(["ctrl+p"], "Open the command palette", "打开命令面板"),
  external_editor: action(["ctrl+g", "<leader> i"], "Write the message in $EDITOR", "用 $EDITOR 编写消息"),
  paste_image: action(["ctrl+v", "alt+v"], "Attach the image on the clipboard", "附加剪贴板中的图片"),
  toggle_output: action(["ctrl+o"], "Fold or unfold the last program", "展开或折叠最近的程序"),
  toggle_thought: action(["ctrl+r"], "Fold or unfold the last thought", "展开或折叠最近的思考"),
  todo: action(["ctrl+t"], "Show or hide the todos", "开关任务面板"),
  redraw: action(["ctrl+l"], "Draw the screen anew", "重绘屏幕"),
  suspend: action(["ctrl+z"], "Suspend; fg comes back", "挂起，用 fg 返回"),
  page_up: action(["pageUp"], "Scroll up half a page", "向上滚动半页"),
  page_down: action(["pageDown"], "Scroll down half a page", "向下滚动半页"),
  line_up: action(["alt+up"], "Scroll up a line", "向上滚动一行"),
  line_down: action(["alt+down"], "Scroll down a line", "向下滚动一行"),
  scroll_top: action(["ctrl+home"], "Go to the start", "跳到开头"),
  scroll_bottom: action(["ctrl+end"], "Go to the latest", "跳到最新"),
};

/** Actions that run a slash command. */
export const COMMAND_ACTIONS = {
  new_session: run("new", ["<leader> n"], "Start a new session", "新会话"),
  sessions: run("session", ["<leader> l"], "Choose a session", "会话列表"),
  model: run("model", ["<leader> m"], "Choose the model", "选择模型"),
  provider: run("provider", ["<leader> p"], "Choose the provider", "选择服务商"),
  effort: run("effort", ["<leader> e"], "Choose the reasoning effort", "选择推理强度"),
  undo: run("undo", ["<leader> u"], "Undo the last turn's changes", "撤销上一轮改动"),
  retry: run("retry", ["<leader> r"], "Ask again", "重问"),
  compact: run("compact", ["<leader> c"], "Compact the context", "压缩上下文"),
  copy: run("copy", ["<leader> y"], "Copy the last reply", "复制上一条回复"),
  export: run("export", ["<leader> x"], "Export the session", "导出记录"),
  thinking: run("thinking", ["<leader> t"], "Fold or unfold all thoughts", "展开或折叠全部思考"),
  details: run("details", ["<leader> d"], "Fold or unfold all programs", "展开或折叠全部程序"),
  sidebar: run("sidebar", ["<leader> s"], "Show or hide the sidebar", "开关侧栏"),
  agents: run("agents", ["<leader> a"], "Show the subagents and roles", "子 agent 与角色"),
  skills: run("skills", ["<leader> k"], "Browse the skills", "浏览 skills"),
  plugins: run("plugins", ["<leader> g"], "Show the plugins", "查看插件"),
  keys: run("keys", ["f1", "<leader> h"], "List the keys", "快捷键列表"),
  quit: run("quit", ["<leader> q"], "Leave", "退出"),
};

/** Actions that the library's editor performs. `id` is its name for each. */
export const EDITING_ACTIONS = {
  send: edit("tui.input.submit", ["enter"], "Send; during a turn, queue", "发送；运行中则排队"),
  newline: edit(
    "tui.input.newLine",
    ["ctrl+n", "alt+enter", "shift+enter", "ctrl+enter", "ctrl+j"],
    "New line",
    "换行",
  ),
  up: edit("tui.editor.cursorUp", ["up"], "Line above, or an earlier message", "上一行，或上一条历史"),
  down: edit("tui.editor.cursorDown", ["down"], "Line below, or a later message", "下一行，或下一条历史"),
  left: edit("tui.editor.cursorLeft", ["left", "ctrl+b"], "Back a character", "左移一个字符"),
  right: edit("tui.editor.cursorRight", ["right", "ctrl+f"], "Forward a character", "右移一个字符"),
  word_left: edit("tui.editor.cursorWordLeft", ["alt+b", "ctrl+left", "alt+left"], "Back a word", "左移一个词"),
  word_right: edit("tui.editor.cursorWordRight", ["alt+f", "ctrl+right", "alt+right"], "Forward a word", "右移一个词"),
  line_start: edit("tui.editor.cursorLineStart", ["home", "ctrl+a"], "Start of the line", "移到行首"),
  line_end: edit("tui.editor.cursorLineEnd", ["end", "ctrl+e"], "End of the line", "移到行尾"),
  delete_back: edit(
    "tui.editor.deleteCharBackward",
    ["backspace", "shift+backspace"],
    "Delete the character before",
    "删除前一个字符",
  ),
  delete_forward: edit(
    "tui.editor.deleteCharForward",
    ["delete", "ctrl+d"],
    "Delete the character after",
    "删除后一个字符",
  ),
  delete_word_back: edit(
    "tui.editor.deleteWordBackward",
    ["ctrl+w", "alt+backspace", "ctrl+backspace"],
    "Delete the word before",
    "删除前一个词",
  ),
  delete_word_forward: edit(
    "tui.editor.deleteWordForward",
    ["ctrl+delete", "alt+d"],
    "Delete the word after",
    "删除后一个词",
  ),
  delete_to_start: edit("tui.editor.deleteToLineStart", ["ctrl+u"], "Delete to the start of the line", "删到行首"),
  delete_to_end: edit("tui.editor.deleteToLineEnd", ["ctrl+k"], "Delete to the end of the line", "删到行尾"),
  yank: edit("tui.editor.yank", ["ctrl+y"], "Put back what was deleted", "粘贴刚删除的文字"),
  undo_edit: edit("tui.editor.undo", ["ctrl+-"], "Undo typing", "撤销输入"),
};

export const ACTIONS = { ...SCREEN_ACTIONS, ...COMMAND_ACTIONS, ...EDITING_ACTIONS };

export type ScreenAction = keyof typeof SCREEN_ACTIONS;
export type Action = keyof typeof ACTIONS;

export function namesOf<Table extends object>(table: Table): (keyof Table & string)[] {
  return Object.keys(table) as (keyof Table & string)[];
}

export function isIn<Table extends object>(table: Table, name: string): name is keyof Table & string {
  return Object.hasOwn(table, name);
}
