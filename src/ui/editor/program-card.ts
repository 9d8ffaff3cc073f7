// A running program in the editor: its code, the end of its commands' output, and how it ended.
import type { ToolCallContent } from "@agentclientprotocol/sdk";
import type { ResultEvent } from "#agent/events.ts";
import { plainOutput } from "#text/printable.ts";
import { block, words } from "./markdown.ts";
import type { Outbox } from "./outbox.ts";

const LONGEST_OUTPUT = 8000;
const REDRAW_MS = 200;
/** A program can make 100,000 calls, and each card costs the editor a view. */
const MOST_CALLS = 100;
const MOST_NOTABLE_CALLS = 1000;

export type Outcome = Pick<ResultEvent, "ok"> & Partial<Pick<ResultEvent, "output" | "value" | "error">>;

export class ProgramCard {
  readonly #id = crypto.randomUUID();
  readonly #outbox: Outbox;
  readonly #source: ToolCallContent;
  readonly #notices: ToolCallContent[] = [];
  #output = "";
  #calls = { plain: 0, notable: 0, hidden: 0 };
  #redraw: ReturnType<typeof setTimeout> | undefined;

  constructor(outbox: Outbox, heading: { title: string; name: string }, source: ToolCallContent) {
    this.#outbox = outbox;
    this.#source = source;
    // Not "execute": an editor may offer to allow all calls of a kind, and takes that one for a shell command.
    const call = { toolCallId: this.#id, ...heading, kind: "other", status: "in_progress" } as const;
    outbox.send({ sessionUpdate: "tool_call", ...call, content: [source] });
  }

  /** Whether one more call gets a card. A `notable` one changed something, or did not succeed. */
  admits(notable: boolean): boolean {
    const admitted = notable ? ++this.#calls.notable <= MOST_NOTABLE_CALLS : ++this.#calls.plain <= MOST_CALLS;
    if (!admitted) this.#calls.hidden++;
    return admitted;
  }

  progress(text: string): void {
    this.#output = (this.#output + text).slice(-LONGEST_OUTPUT - 1);
    this.#changed();
  }

  notice(text: string): void {
    this.#notices.push(words(text));
    this.#changed();
  }

  end({ ok, output = "", value, error }: Outcome): void {
    clearTimeout(this.#redraw);
    const { hidden } = this.#calls;
    const returned = value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value, null, 2);
    const content = [
      ...this.#content(),
      ...section("Result", output + returned),
      ...section("Error", error?.message ?? ""),
      ...(hidden > 0 ? [words(`${hidden} more calls are not shown. The session's log has them all.`)] : []),
    ];
    const status = ok ? "completed" : "failed";
    this.#outbox.send({ sessionUpdate: "tool_call_update", toolCallId: this.#id, status, content });
  }

  /** An update replaces the whole content, so it is not sent for every piece of output. */
  #changed(): void {
    this.#redraw ??= setTimeout(() => {
      this.#redraw = undefined;
      this.#outbox.send({ sessionUpdate: "tool_call_update", toolCallId: this.#id, content: this.#content() });
    }, REDRAW_MS);
  }

  #content(): ToolCallContent[] {
    return [this.#source, ...section("Command output", this.#output), ...this.#notices];
  }
}

function section(heading: string, text: string): ToolCallContent[] {
  if (!text.trim()) return [];
  const cut = text.length > LONGEST_OUTPUT ? `, its last ${LONGEST_OUTPUT} characters` : "";
  return [words(`${heading}${cut}:`), block(plainOutput(text.slice(-LONGEST_OUTPUT).toWellFormed()))];
}
