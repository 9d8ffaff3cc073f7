import { matchesKey, type TuiMouseEvent, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Approval, ApprovalRequest } from "#agent/dispatch/approver.ts";
import { offerOf, RERUN_WARNING, titleOf } from "#conversation/approval-words.ts";
import type { Look } from "../look.ts";
import { ChangesSubject, callSubject, type Subject } from "./approval-subject.ts";
import type { Dialog } from "./dialog-queue.ts";
import { Frame, type Hint, oneLine, scrollHint } from "./frame.ts";
import { isDismissal } from "./keystroke.ts";
import { Picker } from "./picker.ts";
import type { Line } from "./scroller.ts";
import { TextField } from "./text-field.ts";

const NOTE_HINTS: Hint[] = [
  ["Enter", { en: "refuse with this note", zh: "拒绝并发送说明" }],
  ["Esc", { en: "back", zh: "返回" }],
];

export class ApprovalPrompt implements Dialog {
  readonly #subject: Subject;
  readonly #actions = new Map<string, () => void>();
  #footer?: Footer & { width: number; height: number };
  #note?: TextField;
  #finder?: Dialog;

  constructor(
    private readonly look: Look,
    private readonly request: ApprovalRequest,
    private readonly done: (approval: Approval) => void,
  ) {
    const changes = request.diffs && new ChangesSubject(look, request.diffs);
    this.#subject = changes ?? callSubject(look, request);
    this.#actions.set("y", () => done({ answer: "once" }));
    this.#actions.set("n", () => done({ answer: "no" }));
    if (request.always.tool) this.#actions.set("a", () => done({ answer: "tool" }));
    if (request.always.prefix) this.#actions.set("p", () => done({ answer: "prefix" }));
    if (changes) this.#actions.set("f", () => this.#findFile(changes));
  }

  get letters(): string | undefined {
    return this.#note || this.#finder ? undefined : [...this.#actions.keys()].join("");
  }

  key(data: string): void {
    const action = this.#actions.get(data);
    if (this.#finder) this.#finder.key(data);
    else if (this.#note) this.#writeNote(this.#note, data);
    else if (action) action();
    else if (isDismissal(data)) this.done({ answer: "no" });
    else if (matchesKey(data, "tab")) this.#startNote();
    else this.#subject.key(data);
  }

  mouse(event: TuiMouseEvent): void {
    (this.#finder ?? this.#subject).mouse?.(event);
  }

  render(width: number, height: number, diverted: boolean): string[] {
    if (this.#finder) return this.#finder.render(width, height, diverted);
    const look = this.look;
    const { text, summary } = this.#subject;
    const frame = new Frame(look, width, this.request.kind === "rerun" ? look.paint.bad : look.paint.warn);
    const { reasons, answers, footnotes } = this.#footerFor(frame.inner, height);
    const footer = [...reasons, ...(this.#note ? [this.#note.render(frame.inner)] : answers)];
    text.footnotes = footnotes;
    return [
      frame.top(oneLine(look.say(titleOf(this.request))), summary),
      ...this.#subject.render(frame, height - 3 - footer.length),
      frame.divider(text.scrollNote(look)),
      ...frame.rows(footer),
      diverted ? frame.divertedBottom() : frame.bottom(this.#note ? NOTE_HINTS : this.#hints()),
    ];
  }

  /** Kept between frames, since a reason may quote a very long command. */
  #footerFor(width: number, height: number): Footer {
    if (this.#footer?.width !== width || this.#footer.height !== height)
      this.#footer = { ...approvalFooter(this.look, this.request, width, height), width, height };
    return this.#footer;
  }

  #hints(): Hint[] {
    const { text, hints } = this.#subject;
    return [...(text.scrolls ? [scrollHint(this.look), ...hints] : []), ["Esc", { en: "refuse", zh: "拒绝" }]];
  }

  #startNote(): void {
    const placeholder = this.look.say({ en: "What should it do instead?", zh: "它应该改做什么？" });
    this.#note = new TextField(this.look, { placeholder });
  }

  #writeNote(note: TextField, data: string): void {
    if (isDismissal(data)) this.#note = undefined;
    else if (matchesKey(data, "enter")) this.done({ answer: "no", note: note.text || undefined });
    else note.key(data);
  }

  #findFile(changes: ChangesSubject): void {
    this.#finder = new Picker(this.look, {
      title: this.look.say({ en: "Changed files", zh: "更改的文件" }),
      choices: changes.choices,
      done: (file) => {
        this.#finder = undefined;
        if (file !== undefined) changes.goTo(file);
      },
    });
  }
}

/** The rows that stay in sight under the subject, and the full text of any that had to be cut short. */
interface Footer {
  reasons: string[];
  answers: string[];
  footnotes: Line[];
}

function approvalFooter(look: Look, request: ApprovalRequest, width: number, height: number): Footer {
  const { paint, say, glyph } = look;
  const footnotes: Line[] = [];
  const keyed = (key: string, text: string) => `${paint.bold(paint.accent(key))} ${text}`;

  function fitted(texts: readonly string[], room: number, mostRows: number): string[] {
    const rows = texts.flatMap((text) => wrapTextWithAnsi(oneLine(text), Math.max(2, room)));
    if (rows.length <= mostRows) return rows;
    footnotes.push({ text: "" }, ...texts.map((text) => ({ text, prose: true, paint: paint.muted })));
    const mark = `${glyph.ellipsis} ${say({ en: "(scroll for all)", zh: "（滚动查看全部）" })}`;
    return [
      ...rows.slice(0, mostRows - 1),
      truncateToWidth(rows.slice(mostRows - 1, mostRows + 1).join(" ") + mark, room, mark),
    ];
  }

  function offer(key: string, answers: ApprovalRequest["always"]["tool"]): string[] {
    if (!answers) return [];
    const rows = fitted([say(offerOf(answers))], width - 2, Math.max(1, Math.floor(height / 7)));
    return rows.map((row, index) => keyed(index === 0 ? key : " ", row));
  }

  const warning = request.kind === "rerun" ? [paint.bold(paint.bad(say(RERUN_WARNING)))] : [];
  const reasons = fitted(request.reasons, width, Math.max(1, Math.floor(height / 3.5)));
  const plain = [
    keyed("y", say({ en: "Yes, once", zh: "允许一次" })),
    keyed("n", say({ en: "No", zh: "拒绝" })),
    keyed("Tab", say({ en: "No, with a note", zh: "拒绝并说明" })),
  ];
  return {
    reasons: [...warning, ...reasons.map(paint.muted)],
    answers: [plain.join("    "), ...offer("a", request.always.tool), ...offer("p", request.always.prefix)],
    footnotes,
  };
}
