// Turns the keys that reach the editor into actions. A key that it leaves alone edits the message.
import { type Component, matchesKey, truncateToWidth } from "@earendil-works/pi-tui";
import type { PromptEditor } from "../editor/prompt-editor.ts";
import type { Look } from "../look.ts";
import { ACTIONS, type Action, EDITING_ACTIONS, isIn } from "./actions.ts";
import { keyLabel } from "./chord.ts";
import type { Keymap } from "./keymap.ts";

interface Parts {
  keymap: Keymap;
  editor: PromptEditor;
  look: Look;
  perform(action: Action): void;
}

export class Keyboard {
  afterLeader = false;

  constructor(private readonly parts: Parts) {}

  /** True when the key was handled. */
  take(input: string): boolean {
    const { keymap, editor, look, perform } = this.parts;
    if (this.afterLeader) {
      this.#followLeader(input);
      return true;
    }
    if (keymap.leader && keymap.isLeader(input)) {
      this.afterLeader = true;
      const next = look.say({ en: "then a key; Esc goes back", zh: "再按一个键；Esc 返回" });
      editor.hint = `${keyLabel(keymap.leader)}, ${next}`;
      return true;
    }
    const action = keymap.actionFor(input, false);
    if (!action || isIn(EDITING_ACTIONS, action) || editor.needs(input)) return false;
    if ((action === "exit" || action === "background") && editor.getText()) return false;
    perform(action);
    return true;
  }

  #followLeader(input: string): void {
    const { keymap, editor, look, perform } = this.parts;
    this.afterLeader = false;
    const action = keymap.actionFor(input, true);
    if (action) perform(action);
    else if (!matchesKey(input, "escape")) {
      editor.hint = look.say({ en: "That key does nothing; /keys lists them", zh: "该按键未绑定，见 /keys" });
    }
  }
}

const CELL_COLUMNS = 36;

/** The keys that can follow the leader, for as long as one is awaited. */
export class LeaderMenu implements Component {
  constructor(
    private readonly keyboard: Keyboard,
    private readonly keymap: Keymap,
    private readonly look: Look,
  ) {}

  render(width: number): string[] {
    if (!this.keyboard.afterLeader) return [];
    const { paint, say, glyph } = this.look;
    const across = Math.max(2, Math.floor(width / CELL_COLUMNS));
    const cells = this.keymap.followers().map(({ key, action }) => {
      const text = ` ${paint.accent(key)}  ${say(ACTIONS[action].help)}`;
      return truncateToWidth(text, Math.floor(width / across), glyph.ellipsis, true);
    });
    const rows = Math.ceil(cells.length / across);
    return Array.from({ length: rows }, (_, row) => cells.slice(row * across, (row + 1) * across).join(""));
  }

  invalidate(): void {}
}
