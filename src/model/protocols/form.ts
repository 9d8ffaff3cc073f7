// What a text protocol is made of.
import type { ModelCall } from "#log/entry.ts";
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
