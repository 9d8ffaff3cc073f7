import type { Status } from "#conversation/conversation.ts";
import { cutBefore, oneLine } from "../transcript/lines.ts";
import { Panel } from "./panel.ts";

const MOST_SHOWN = 3;

/** The messages that wait for the agent, the next one first. */
export class WaitingLine extends Panel {
  protected draw({ waiting }: Status, width: number): string[] {
    const { paint, glyph, say } = this.look;
    const label = paint.muted(`${say({ en: "Queued", zh: "排队中" })} ${glyph.pointer}`);
    const more = waiting.length - MOST_SHOWN;
    const rest = more > 0 ? paint.muted(say({ en: `  and ${more} more`, zh: `  还有 ${more} 条` })) : "";
    return waiting.slice(0, MOST_SHOWN).map((text, index) => {
      return cutBefore(this.look, `${label} ${oneLine(text)}`, index === MOST_SHOWN - 1 ? rest : "", width);
    });
  }
}
