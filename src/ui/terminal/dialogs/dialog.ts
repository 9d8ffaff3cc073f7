import type { TuiMouseEvent } from "@earendil-works/pi-tui";
import type { KeyHandler } from "./typing-guard.ts";

/** A dialog, as `DialogQueue` shows it. */
export interface Dialog extends KeyHandler {
  /** At most `height` rows, each `width` wide. `diverted` says that the user's last typing was passed to the editor instead. */
  render(width: number, height: number, diverted: boolean): string[];
  /** A click or a turn of the wheel. */
  mouse?(event: TuiMouseEvent): void;
}
