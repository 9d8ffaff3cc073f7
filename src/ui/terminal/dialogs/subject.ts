import type { TuiMouseEvent } from "@earendil-works/pi-tui";
import type { Frame, Hint } from "./frame.ts";
import type { Scroller } from "./scroller.ts";

/** What an approval is about: the part of it that scrolls. */
export interface Subject {
  readonly text: Scroller;
  /** Shown at the right of the title. */
  readonly summary: string;
  readonly hints: readonly Hint[];
  render(frame: Frame, height: number): string[];
  key(data: string): void;
  mouse(event: TuiMouseEvent): void;
}
