import type { Component } from "@earendil-works/pi-tui";
import type { Status } from "#conversation/conversation.ts";
import type { Look } from "../look.ts";
import { cut } from "../transcript/lines.ts";

/** A view of the session's status. It keeps nothing, and reads the status for every frame. */
export abstract class Panel implements Component {
  constructor(
    protected readonly look: Look,
    private readonly status: () => Status,
  ) {}

  protected abstract draw(status: Status, width: number): string[];

  render(width: number): string[] {
    return this.draw(this.status(), Math.max(1, width - 2)).map((line) => cut(this.look, ` ${line}`, width));
  }

  invalidate(): void {}
}
