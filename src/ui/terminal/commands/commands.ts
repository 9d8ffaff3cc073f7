// The table of slash commands with the terminal's own added, and their results as notes and dialogs.

import { type Command, typedPath } from "#conversation/commands/command.ts";
import type { Choices, CommandChoice } from "#conversation/commands/result.ts";
import { CommandTable } from "#conversation/commands/table.ts";
import type { Conversation } from "#conversation/conversation.ts";
import { absolutePath } from "#guards/paths.ts";
import { partsText } from "#text/parts-text.ts";
import type { Screen, Terminal } from "../terminal.ts";
import { providerCommands } from "./provider.ts";
import { keyParts, viewCommands } from "./view.ts";

export class TerminalCommands {
  readonly table: CommandTable;

  constructor(
    private readonly conversation: Conversation,
    private readonly screen: Screen,
    private readonly terminal: Terminal,
  ) {
    const { dialogs, look, env, folders } = terminal;
    const image: Command = {
      name: "image",
      usage: "PATH",
      help: { en: "Attach an image to the next message", zh: "给下一条消息附加图片" },
      whileBusy: true,
      run: (rest) => void screen.attach(absolutePath(typedPath(rest), { cwd: folders.workspace, home: folders.home })),
    };
    const model = providerCommands({ dialogs, look, env, config: folders.config, note: (text) => screen.note(text) });
    this.table = new CommandTable(conversation, {
      wording: look,
      own: { general: viewCommands(screen, terminal), files: [image], model },
      help: () => ({
        opening: look.say({
          en: "@ names a file, and ! runs a command of your own.",
          zh: "@ 引用文件，! 运行你自己的命令。",
        }),
        closing: [look.say({ en: "Keys", zh: "按键" }), ...keyParts(terminal)],
      }),
      lateChoices: true,
      confirmsYolo: true,
    });
  }

  async run(line: string): Promise<void> {
    const { screen } = this;
    const { dialogs } = this.terminal;
    const result = await this.table.run(line);
    switch (result.type) {
      case "none":
        return;
      case "text":
        if (result.typed) screen.putBack(result.typed);
        return screen.note(result.text, result.tone);
      case "error":
        if (result.mayBeMessage) screen.putBack(line);
        return screen.note(result.text, "bad");
      case "table":
        return screen.note(partsText([result.rows]));
      case "page":
        return dialogs.page(result.title, partsText(result.parts));
      case "diff":
        return dialogs.diffs(result.title, result.files);
      case "choices":
        return this.#choose(result);
      case "confirm":
        return (await dialogs.confirm(result.question)) ? this.run(result.line) : screen.note(result.declined);
      case "send":
        if (result.text) screen.note(result.text);
        return result.steering ? this.conversation.steer(result.draft.text) : screen.send(result.draft);
      default:
        return result satisfies never;
    }
  }

  async #choose({ title, choices, other, fetch }: Choices): Promise<void> {
    const closed = new AbortController();
    const rows = (given: readonly CommandChoice[]) => given.map((choice) => ({ ...choice, value: choice.line }));
    const more = fetch?.(closed.signal).then(({ choices, problem }) => {
      if (problem && !closed.signal.aborted) this.screen.note(problem, "bad");
      return rows(choices);
    });
    const typed = other ? (text: string) => `${other} ${text}` : undefined;
    const line = await this.terminal.dialogs.pick(title, rows(choices), { more, other: typed });
    closed.abort();
    if (line) await this.run(line);
  }
}
