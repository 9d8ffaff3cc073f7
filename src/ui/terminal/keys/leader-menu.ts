import { type Component, truncateToWidth } from "@earendil-works/pi-tui";
import type { Look } from "../look.ts";
import { ACTIONS } from "./actions.ts";
import type { Keyboard } from "./keyboard.ts";
import type { Keymap } from "./keymap.ts";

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
