import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Item } from "#conversation/transcript/items.ts";
import { Icon } from "../parts/icon.tsx";
import { ItemView } from "./item-view.tsx";
import type { SignalTranscript } from "./signal-transcript.ts";

/** Only the latest items are in the document, and this many more come with each request. */
const WINDOW = 80;
/** Within this many pixels of the end, the view scrolls to what is added. */
const NEAR_END = 48;

interface Props {
  transcript: SignalTranscript;
  /** Shown while the transcript is empty. */
  children: ComponentChildren;
}

export function TranscriptView({ transcript, children }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  /** The first item shown, kept fixed while the user reads above the end. Undefined while the view follows. */
  const pinned = useSignal<number | undefined>(undefined);
  const position = useRef<{ top: number; fromEnd?: number }>({ top: 0 });
  const drawn = useMemo(() => new WeakMap<Item, VNode>(), []);
  transcript.watch();
  const { items } = transcript;
  const latest = Math.max(0, items.length - WINDOW);
  const first = Math.min(pinned.value ?? latest, latest);

  function toEnd(): void {
    pinned.value = undefined;
    if (!scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    position.current.top = scroller.current.scrollTop;
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => pinned.value === undefined && toEnd());
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const { fromEnd } = position.current;
    if (fromEnd !== undefined && scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight - fromEnd;
    position.current.fromEnd = undefined;
    if (pinned.value === undefined) toEnd();
  }, [first]);

  // The user's own message brings them back to the end.
  const lastMessage = items.findLastIndex(({ kind }) => kind === "message");
  useLayoutEffect(toEnd, [lastMessage]);

  function onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: { currentTarget: HTMLElement }) {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) pinned.value = undefined;
    else if (scrollTop < position.current.top) pinned.value ??= first;
    position.current.top = scrollTop;
  }

  /** What the user unfolds should grow downwards, and not be scrolled past. */
  function onClickCapture({ target }: Event): void {
    const unfolds =
      target instanceof Element && target.closest('details:not([open]) > summary, [aria-expanded="false"]');
    if (!unfolds) return;
    pinned.value ??= first;
    requestAnimationFrame(() =>
      requestAnimationFrame(() => scroller.current && onScroll({ currentTarget: scroller.current })),
    );
  }

  function showEarlier(): void {
    if (scroller.current) position.current.fromEnd = scroller.current.scrollHeight - scroller.current.scrollTop;
    pinned.value = Math.max(0, first - WINDOW);
  }

  // The same node for the same item, so that nothing is compared again. Keyed by position, so that folds stay as they
  // were when the history is loaded again.
  const views = items.slice(first).map((item, index) => {
    if (drawn.get(item)?.key !== first + index)
      drawn.set(item, <ItemView key={first + index} item={item} transcript={transcript} />);
    return drawn.get(item);
  });

  return (
    <div class="transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} aria-label="Transcript" tabIndex={0} onScroll={onScroll} onClickCapture={onClickCapture}>
        <div ref={content} class="column blocks">
          {first > 0 && (
            <button type="button" class="button earlier" onClick={showEarlier}>
              Show earlier messages
            </button>
          )}
          {items.length === 0 && children}
          {views}
        </div>
      </section>
      {pinned.value !== undefined && (
        <button type="button" class="button latest" onClick={toEnd}>
          <Icon name="down" /> Latest
        </button>
      )}
    </div>
  );
}
