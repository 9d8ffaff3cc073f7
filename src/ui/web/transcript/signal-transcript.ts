import { type Signal, signal } from "@preact/signals";
import type { Item } from "#conversation/transcript/items.ts";
import { Transcript } from "#conversation/transcript/transcript.ts";

/** A transcript with a signal for its list and one for each item, so that a change draws only what it touches. */
export class SignalTranscript extends Transcript {
  readonly #revisions = new WeakMap<object, Signal<number>>();

  constructor() {
    super((item) => {
      const revision = this.#revisions.get(item ?? this);
      if (revision) revision.value++;
    });
  }

  /** The component that calls this is drawn again when the item changes or, without an item, when the list does. */
  watch(item?: Item): number {
    const revision = this.#revisions.get(item ?? this) ?? signal(0);
    this.#revisions.set(item ?? this, revision);
    return revision.value;
  }
}
