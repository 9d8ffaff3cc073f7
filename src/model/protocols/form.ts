// What the text protocols share: their interface, the result frame, and byte counts.
import type { ModelCall, Report } from "#log/entry.ts";
import type { CarriedCall } from "./fault.ts";

export interface Form {
  name: string;
  /** Follows the system prompt. It never varies, so that the provider's cache holds. */
  instruction: string;
  write(calls: readonly ModelCall[]): string;
  reader(listener: Listener): Reader;
}

export interface Listener {
  /** Text outside every frame. */
  prose(text: string): void;
  /** Text inside a frame, which is not confirmed yet. */
  framed(text: string): void;
  /** A call is confirmed, or is known never to run. */
  call(call: CarriedCall): void;
}

/** Reads one reply. How the text is split over calls of `feed` changes nothing. */
export interface Reader {
  feed(text: string): void;
  /** Gives the number of characters at the reply's end that must not go back to the model. */
  end(cut: boolean): number;
}

export const ABOUT_RESULTS = `After your calls, stop. The next message holds a frame for each: "result <id> exit=<0 if it succeeded> <bytes>", the output, then "end". Never write one yourself. A reply with no call is your answer.`;

export function resultFrame(id: string, { ok, text }: Report): string {
  return `result ${id} exit=${ok ? 0 : 1} ${byteLength(text)}\n${text}\nend\n`;
}

/** Another protocol's id or name, as one word of a frame. */
export function asWord(text: string): string {
  return text.replace(/[^\w-]/g, "_") || "_";
}

/** Each half of a surrogate pair counts as two bytes, so a pair split between two chunks still totals four. */
export function bytesOfUnit(unit: number): number {
  if (unit < 0x80) return 1;
  return unit < 0x800 || (unit >= 0xd800 && unit < 0xe000) ? 2 : 3;
}

export function byteLength(text: string): number {
  let bytes = 0;
  for (let at = 0; at < text.length; at++) bytes += bytesOfUnit(text.charCodeAt(at));
  return bytes;
}
