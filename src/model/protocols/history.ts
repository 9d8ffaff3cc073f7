// A history as a text protocol sends it: calls in the replies' text, and results in the next user message.
import type { AssistantMessage, Message, Report } from "#log/entry.ts";
import type { Form } from "./form.ts";
import { asWord, resultFrame } from "./results.ts";

const REPEAT = /__\d+$/;

/** Writes only the messages that extend the last history with the same start. The rest are the same objects as then. */
export function historyWriter(form: Form): (messages: readonly Message[]) => Message[] {
  const kept = new WeakMap<object, WrittenHistory>();
  return (messages) => {
    const key = messages[0] ?? messages;
    const known = kept.get(key);
    const history = known?.leadsTo(messages) ? known : new WrittenHistory(form);
    kept.set(key, history);
    return history.extend(messages);
  };
}

class WrittenHistory {
  readonly #form: Form;
  readonly #given: Message[] = [];
  readonly #written: Message[] = [];
  #verbatim = false;

  constructor(form: Form) {
    this.#form = form;
  }

  leadsTo(messages: readonly Message[]): boolean {
    return this.#given.every((given, at) => given === messages[at]);
  }

  extend(messages: readonly Message[]): Message[] {
    const written = this.#written;
    for (const message of messages.slice(this.#given.length)) {
      if (message.type === "assistant") {
        this.#verbatim = message.written?.protocol === this.#form.name;
        written.push(writeReply(this.#form, message));
      } else if (message.type === "report") {
        const id = asWord(this.#verbatim ? message.id.replace(REPEAT, "") : message.id);
        written.push(withResult(this.#given.at(-1)?.type === "report" ? written.pop() : undefined, id, message));
      } else written.push(message);
      this.#given.push(message);
    }
    return [...written];
  }
}

/**
 * Models repeat ids, which native protocols refuse, so a repeated one is numbered for the log.
 * A result goes back under the id that the model wrote.
 */
export function freshId(written: string, taken: ReadonlySet<string>): string {
  const stem = asWord(written);
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}__${number}`;
  return id;
}

function writeReply(form: Form, message: AssistantMessage): AssistantMessage {
  const { written, ...plain } = message;
  if (written?.protocol === form.name) return { ...plain, text: written.text, calls: [] };
  if (message.calls.length === 0) return message;
  const prose = message.text.trimEnd();
  return { ...plain, text: `${prose}${prose && "\n"}${form.write(message.calls)}`, calls: [] };
}

function withResult(earlier: Message | undefined, id: string, report: Report): Message {
  const before = earlier?.type === "user" ? earlier : undefined;
  const images = [...(before?.images ?? []), ...(report.images ?? [])];
  const text = (before?.text ?? "") + resultFrame(id, report);
  return { type: "user", from: "host", text, ...(images.length > 0 && { images }) };
}
