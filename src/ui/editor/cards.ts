// Programs and their SDK calls as the editor's tool calls.

import type {
  SessionUpdate,
  ToolCall,
  ToolCallContent,
  ToolCallLocation,
  ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import type { AgentEvent, CallEvent, ChangesEvent, ResultEvent } from "#agent/events.ts";
import { diffHeading, diffsText } from "#conversation/transcript/diffs.ts";
import { kindOf } from "#guards/builtin-tools.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { REVIEW } from "#log/account.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { callSummary, runsCommand, subjectOf } from "#text/call-summary.ts";
import { plainOutput, shortened } from "#text/printable.ts";
import { askedDiffs, madeDiffs } from "./diffs.ts";
import type { EditorPaths } from "./editor-paths.ts";
import { block, prose, words } from "./markdown.ts";
import type { Outbox } from "./outbox.ts";

/** The program under which the host runs the goal's check. No `result` follows its call. */
const CHECK = "check";

interface CardParts {
  outbox: Outbox;
  editorPaths: EditorPaths;
  /** Absent in a replay, where only a call's arguments tell what it changed. */
  takeEdits?(): Promise<FileEdit[]> | undefined;
}

interface Subagent {
  id: number;
  agent: string;
}

export class Cards {
  readonly #programs = new Map<string, ProgramCard>();
  /** Calls that the user was asked about. Each one's outcome updates the card that showed the question. */
  #asked: (Call & { toolCallId: string; content: ToolCallContent[] })[] = [];
  /** Cards of changes that wait for a review. */
  #staged: string[] = [];

  constructor(private readonly parts: CardParts) {}

  show(event: AgentEvent, subagent?: Subagent): void {
    const key = (program: string): string => `${subagent?.id ?? ""}/${program}`;
    switch (event.type) {
      case "program": {
        const heading = { title: titleOf(event.description || "Run a program", subagent?.agent), name: "run_code" };
        this.#programs.set(key(event.id), new ProgramCard(this.parts.outbox, heading, block(event.code, "ts")));
        break;
      }
      case "check": {
        const heading = { title: "Check the goal", name: CHECK };
        this.#programs.set(key(CHECK), new ProgramCard(this.parts.outbox, heading, block(event.command, "sh")));
        break;
      }
      case "running":
        this.#programs.get(key(event.program))?.setRunning(subjectOf(event.args));
        break;
      case "changes":
        // Live, each call's own card has the editor's diff. A replay has only the logged one for what commands changed.
        this.#programs.get(key(event.program))?.setChanges(event, !this.parts.takeEdits);
        break;
      case "progress":
        this.#programs.get(key(event.program))?.progress(event.text);
        break;
      case "notice":
        this.#programs.get(key(event.program ?? ""))?.notice(event.text);
        break;
      case "call":
        this.#call(event, this.#programs.get(key(event.program)), subagent?.agent);
        if (event.program === CHECK) this.#end(key(CHECK), { ok: succeeded(event) });
        break;
      case "result":
        this.#result(event);
        this.#end(key(event.program), event);
        break;
      case "subagent_event":
        this.show(event.event, event);
        break;
    }
  }

  /** Shows a call that waits for the user, and gives its card. */
  ask(call: Call, content: ToolCallContent[]): ToolCallUpdate {
    // A call can raise a second question.
    const earlier = this.#takeAsked(call);
    const toolCallId = earlier?.toolCallId ?? crypto.randomUUID();
    const card: ToolCall = { toolCallId, ...callCard(call, this.parts.editorPaths), status: "pending", content };
    this.#asked.push({ ...call, toolCallId, content });
    this.parts.outbox.send(shown(card, !earlier));
    return card;
  }

  /** Ends every card that is still open, as when a turn is cut short. */
  close(): void {
    for (const key of this.#programs.keys()) this.#end(key, { ok: false });
    this.#settle([...this.#asked.map(({ toolCallId }) => toolCallId), ...this.#staged], false);
    this.#asked = [];
    this.#staged = [];
  }

  #call(call: CallEvent, program: ProgramCard | undefined, agent: string | undefined): void {
    const { outbox, editorPaths, takeEdits } = this.parts;
    const { tool, args, staged } = call;
    const ok = succeeded(call);
    const edits = takeEdits?.();
    if (runsCommand(tool)) program?.setRunning("");
    const asked = this.#takeAsked(call);
    if (tool === REVIEW) this.#settle(this.#staged.splice(0), ok);
    if (!asked && program?.admits(Boolean(edits || staged || !ok)) === false) return;

    const toolCallId = asked?.toolCallId ?? crypto.randomUUID();
    const waits = ok && staged;
    if (waits) this.#staged.push(toolCallId);
    const status = waits ? "pending" : ok ? "completed" : "failed";
    const subject = call.decision === "deny" ? (asked?.content ?? []) : [];
    const content = [...remarksOn(call), ...(ok && !takeEdits ? askedDiffs(tool, args, editorPaths) : subject)];
    const card: ToolCall = { toolCallId, ...callCard({ tool, args, agent }, editorPaths), status, content };
    outbox.send(edits?.then((made) => shown(this.#withEdits(card, made), !asked)) ?? shown(card, !asked));
  }

  /** What changed outside any call: `atomic` took something back, or a command went on in the background. */
  #result({ ok }: ResultEvent): void {
    // These staged changes were never reviewed: they changed nothing, or were dropped.
    this.#settle(this.#staged.splice(0), ok, [words("Nothing was written.")]);
    const card: ToolCall = { toolCallId: crypto.randomUUID(), title: "Files changed as the program ended" };
    const update = this.parts
      .takeEdits?.()
      ?.then((edits) => shown(this.#withEdits({ ...card, kind: "edit", status: "completed" }, edits), true));
    if (update) this.parts.outbox.send(update);
  }

  #withEdits(card: ToolCall, edits: readonly FileEdit[]): ToolCall {
    const { editorPaths } = this.parts;
    const paths = edits.map(({ path }) => path);
    const content = [...(card.content ?? []), ...madeDiffs(edits, editorPaths)];
    return { ...card, locations: locationsAt(paths, editorPaths), content };
  }

  #takeAsked({ tool, args }: Call): { toolCallId: string; content: ToolCallContent[] } | undefined {
    const at = this.#asked.findIndex((call) => call.tool === tool && Bun.deepEquals(call.args, args));
    return at < 0 ? undefined : this.#asked.splice(at, 1)[0];
  }

  #end(key: string, outcome: Parameters<ProgramCard["end"]>[0]): void {
    this.#programs.get(key)?.end(outcome);
    this.#programs.delete(key);
  }

  #settle(ids: readonly string[], ok: boolean, content?: ToolCallContent[]): void {
    const status = ok ? "completed" : "failed";
    for (const toolCallId of ids)
      this.parts.outbox.send({ sessionUpdate: "tool_call_update", toolCallId, status, content });
  }
}

function shown(card: ToolCall, isNew: boolean): SessionUpdate {
  return isNew ? { sessionUpdate: "tool_call", ...card } : { sessionUpdate: "tool_call_update", ...card };
}

function succeeded({ ok, exitCode }: CallEvent): boolean {
  return ok && !exitCode;
}

function remarksOn({ decision, rule, origin, reason, error, exitCode }: CallEvent): ToolCallContent[] {
  if (decision === "deny") return [words(`Refused by the rule "${rule}"${origin ? ` of ${origin}` : ""}: ${reason}`)];
  if (error) return [block(error)];
  return exitCode ? [words(`Exit code ${exitCode}.`)] : [];
}

const LONGEST_TITLE = 160;
const LONGEST_RAW_INPUT = 64_000;
const MOST_LOCATIONS = 50;

export interface Call {
  tool: string;
  args: unknown;
  /** The role of the subagent that makes it. */
  agent?: string;
}

function callCard({ tool, args, agent }: Call, editorPaths: EditorPaths): Omit<ToolCall, "toolCallId"> {
  const kind = tool === REVIEW ? "edit" : kindOf(tool);
  // An outside tool's arguments may have these names and another meaning.
  const fields = kind !== "other" && isFields(args) ? args : {};
  const subject = [fields.url, fields.query, fields.description, fields.args, fields.paths].flat().filter(isText);
  return {
    title: titleOf([callSummary(tool, args), ...subject].join(" "), agent),
    name: tool,
    kind,
    locations: locationsOf(fields, editorPaths),
    rawInput: JSON.stringify(args ?? null).length > LONGEST_RAW_INPUT ? undefined : args,
  };
}

function titleOf(text: string, agent?: string): string {
  return prose(shortened(agent ? `[${agent}] ${text}` : text, LONGEST_TITLE));
}

function locationsAt(paths: readonly string[], editorPaths: EditorPaths): ToolCallLocation[] {
  return paths.slice(0, MOST_LOCATIONS).map((path) => ({ path: editorPaths.absolute(path) }));
}

function locationsOf({ path, from, to, paths, offset }: Fields, editorPaths: EditorPaths): ToolCallLocation[] {
  const locations = locationsAt([path, from, to, paths].flat().filter(isText), editorPaths);
  const isLine = typeof offset === "number" && Number.isInteger(offset) && offset > 0 && offset < 2 ** 31;
  return isLine ? locations.map((location) => ({ ...location, line: offset })) : locations;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

const LONGEST_OUTPUT = 8000;
const REDRAW_MS = 200;
/** A program can make 100,000 calls, and each card costs the editor a view. */
const MOST_CALLS = 100;
const MOST_NOTABLE_CALLS = 1000;

type Outcome = Pick<ResultEvent, "ok"> & Partial<Pick<ResultEvent, "output" | "value" | "error">>;

/** A running program: its code, the end of its commands' output, and how it ended. */
class ProgramCard {
  readonly #id = crypto.randomUUID();
  readonly #notices: ToolCallContent[] = [];
  #changes: ToolCallContent[] = [];
  #running = "";
  #output = "";
  #calls = { plain: 0, notable: 0, hidden: 0 };
  #redraw: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly outbox: Outbox,
    private readonly heading: { title: string; name: string },
    private readonly source: ToolCallContent,
  ) {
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

  /** The line of the command that has started, or "" once it has ended. */
  setRunning(line: string): void {
    this.#running = line;
    this.#changed();
  }

  setChanges({ diffs, unlisted }: ChangesEvent, withLines: boolean): void {
    const text = withLines ? diffsText(diffs) : diffs.map(diffHeading).join("\n");
    this.#changes = text ? [block(text, "diff"), ...(unlisted > 0 ? [words(`And ${unlisted} more files.`)] : [])] : [];
    this.#changed();
  }

  notice(text: string): void {
    this.#notices.push(words(text));
    this.#changed();
  }

  end({ ok, output = "", value, error }: Outcome): void {
    clearTimeout(this.#redraw);
    this.#running = "";
    const { hidden } = this.#calls;
    const returned = value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value, null, 2);
    const content = [
      ...this.#content(),
      ...section("Result", output + returned),
      ...section("Error", error?.message ?? ""),
      ...(hidden > 0 ? [words(`${hidden} more calls are not shown. The session's log has them all.`)] : []),
    ];
    const status = ok ? "completed" : "failed";
    this.outbox.send({
      sessionUpdate: "tool_call_update",
      toolCallId: this.#id,
      title: this.heading.title,
      status,
      content,
    });
  }

  /** An update replaces the whole content, so it is not sent for every piece of output. */
  #changed(): void {
    this.#redraw ??= setTimeout(() => {
      this.#redraw = undefined;
      const title = this.#running ? `${this.heading.title}: ${titleOf(`$ ${this.#running}`)}` : this.heading.title;
      this.outbox.send({ sessionUpdate: "tool_call_update", toolCallId: this.#id, title, content: this.#content() });
    }, REDRAW_MS);
  }

  #content(): ToolCallContent[] {
    const running = this.#running ? [block(`$ ${this.#running}`, "sh")] : [];
    return [...this.#changes, this.source, ...running, ...section("Command output", this.#output), ...this.#notices];
  }
}

function section(heading: string, text: string): ToolCallContent[] {
  if (!text.trim()) return [];
  const cut = text.length > LONGEST_OUTPUT ? `, its last ${LONGEST_OUTPUT} characters` : "";
  return [words(`${heading}${cut}:`), block(plainOutput(text.slice(-LONGEST_OUTPUT).toWellFormed()))];
}
