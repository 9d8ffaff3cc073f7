import { h } from "preact";
import { useRef } from "preact/hooks";

interface Props {
  text: string;
  /** The line that an error names. */
  faultyLine?: number;
  onInput(text: string): void;
}

export function PolicyEditor({ text, faultyLine, onInput }: Props) {
  const gutter = useRef<HTMLDivElement>(null);
  const numbers = text
    .split("\n")
    .map((_, index) => h("div", { class: index + 1 === faultyLine ? "bad" : "" }, index + 1));
  return (
    <div class="editor mono">
      <div ref={gutter} class="gutter" aria-hidden="true">
        {numbers}
      </div>
      <textarea
        aria-label="Policy"
        aria-invalid={faultyLine !== undefined}
        wrap="off"
        autocapitalize="off"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        onScroll={({ currentTarget }) => gutter.current?.scrollTo(0, currentTarget.scrollTop)}
      />
    </div>
  );
}
