import { matchesKey, type TuiMouseEvent } from "@earendil-works/pi-tui";
import type { Approval, ApprovalRequest } from "#agent/dispatch/approver.ts";
import { titleOf } from "#conversation/approval-words.ts";
import type { Look } from "../look.ts";
import { approvalTerms, type Terms } from "./approval-terms.ts";
import { callSubject } from "./call-subject.ts";
import { ChangesSubject } from "./changes-subject.ts";
import type { Dialog } from "./dialog.ts";
import { Frame, type Hint, scrollHint } from "./frame.ts";
import { isDismissal } from "./keystroke.ts";
import { Picker } from "./picker.ts";
import { oneLine } from "./shown-text.ts";
import type { Subject } from "./subject.ts";
import { TextField } from "./text-field.ts";

const NOTE_HINTS: Hint[] = [
  ["Enter", { en: "refuse with this note", zh: "拒绝并发送说明" }],
  ["Esc", { en: "back", zh: "返回" }],
];

export class ApprovalPrompt implements Dialog {
  readonly #look: Look;
  readonly #request: ApprovalRequest;
  readonly #done: (approval: Approval) => void;
  readonly #subject: Subject;
  readonly #actions = new Map<string, () => void>();
  #terms?: Terms & { width: number; height: number };
  #note?: TextField;
  #finder?: Dialog;

  constructor(look: Look, request: ApprovalRequest, done: (approval: Approval) => void) {
    this.#look = look;
    this.#request = request;
    this.#done = done;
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
    else if (isDismissal(data)) this.#done({ answer: "no" });
    else if (matchesKey(data, "tab")) this.#startNote();
    else this.#subject.key(data);
  }

  mouse(event: TuiMouseEvent): void {
    (this.#finder ?? this.#subject).mouse?.(event);
  }

  render(width: number, height: number, diverted: boolean): string[] {
    if (this.#finder) return this.#finder.render(width, height, diverted);
    const look = this.#look;
    const { text, summary } = this.#subject;
    const frame = new Frame(look, width, this.#request.kind === "rerun" ? look.paint.bad : look.paint.warn);
    const { reasons, answers, footnotes } = this.#termsFor(frame.inner, height);
    const terms = [...reasons, ...(this.#note ? [this.#note.render(frame.inner)] : answers)];
    text.footnotes = footnotes;
    return [
      frame.top(oneLine(look.say(titleOf(this.#request))), summary),
      ...this.#subject.render(frame, height - 3 - terms.length),
      frame.divider(text.whereabouts(look)),
      ...frame.rows(terms),
      diverted ? frame.divertedBottom() : frame.bottom(this.#note ? NOTE_HINTS : this.#hints()),
    ];
  }

  /** Kept between frames, since a reason may quote a very long command. */
  #termsFor(width: number, height: number): Terms {
    if (this.#terms?.width !== width || this.#terms.height !== height)
      this.#terms = { ...approvalTerms(this.#look, this.#request, width, height), width, height };
    return this.#terms;
  }

  #hints(): Hint[] {
    const { text, hints } = this.#subject;
    return [...(text.scrolls ? [scrollHint(this.#look), ...hints] : []), ["Esc", { en: "refuse", zh: "拒绝" }]];
  }

  #startNote(): void {
    const placeholder = this.#look.say({ en: "What should it do instead?", zh: "它应该改做什么？" });
    this.#note = new TextField(this.#look, { placeholder });
  }

  #writeNote(note: TextField, data: string): void {
    if (isDismissal(data)) this.#note = undefined;
    else if (matchesKey(data, "enter")) this.#done({ answer: "no", note: note.text || undefined });
    else note.key(data);
  }

  #findFile(changes: ChangesSubject): void {
    this.#finder = new Picker(this.#look, {
      title: this.#look.say({ en: "Changed files", zh: "更改的文件" }),
      choices: changes.choices,
      done: (file) => {
        this.#finder = undefined;
        if (file !== undefined) changes.goTo(file);
      },
    });
  }
}
