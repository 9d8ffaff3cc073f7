// What the last slash command gave, shown above the message until it is closed or another line is sent.
import { Fragment, h, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { CommandChoice, CommandResult, Part, Row } from "#conversation/commands/result.ts";
import { printable } from "#text/printable.ts";
import { Diffs } from "../chat/diffs.tsx";
import { IconButton } from "../parts/icon.tsx";

interface Props {
  line: string;
  result: CommandResult;
  run(line: string): void;
  close(): void;
}

export function ResultPanel(props: Props) {
  const { line, result, close } = props;
  const panel = useRef<HTMLElement>(null);
  useEffect(() => panel.current?.querySelector<HTMLElement>("[data-first]")?.focus(), [result]);

  function onKeyDown({ key, target }: KeyboardEvent): void {
    const choice = target instanceof HTMLElement && target.matches(".offer") ? target : undefined;
    const next = { ArrowDown: choice?.nextElementSibling, ArrowUp: choice?.previousElementSibling }[key];
    if (next instanceof HTMLElement) next.focus();
    if (key === "Escape") close();
  }

  return (
    <section ref={panel} class="command-result" aria-label="Command result" onKeyDown={onKeyDown}>
      <header class="row">
        <h3 class="grow clipped">{printable("title" in result ? result.title : line)}</h3>
        <IconButton icon="close" label="Close the result" onClick={close} />
      </header>
      <div class="stack" role={result.type === "error" ? "alert" : "status"}>
        {bodyOf(props)}
      </div>
    </section>
  );
}

function bodyOf({ result, run, close }: Props): VNode | null {
  switch (result.type) {
    case "none":
      return null;
    case "send":
      return partView(result.text ?? "");
    case "text":
      return <p class={result.tone}>{printable(result.text)}</p>;
    case "error":
      return <p class="bad">{printable(result.text)}</p>;
    case "table":
      return partView(result.rows);
    case "page":
      return <>{result.parts.map(partView)}</>;
    case "diff":
      return <Diffs diffs={result.files} />;
    case "choices": {
      const first = result.choices.find(({ current }) => current) ?? result.choices[0];
      const choiceView = (choice: CommandChoice) => (
        <button
          type="button"
          class="offer"
          data-first={choice === first || undefined}
          aria-current={choice.current}
          onClick={() => run(choice.line)}
        >
          <code>{printable(choice.label)}</code>
          <span class="muted">{printable(choice.detail ?? "")}</span>
        </button>
      );
      return (
        <div>
          {result.problem && <p class="bad">{printable(result.problem)}</p>}
          {result.choices.map(choiceView)}
        </div>
      );
    }
    case "confirm":
      return (
        <>
          {partView(result.question)}
          <div class="row end">
            <button type="button" class="button" data-first onClick={close}>
              Cancel
            </button>
            <button type="button" class="button danger" onClick={() => run(result.line)}>
              Go ahead
            </button>
          </div>
        </>
      );
  }
}

function partView(part: Part): VNode {
  const rowView = ([label, text]: Row) => h(Fragment, null, <dt>{printable(label)}</dt>, <dd>{printable(text)}</dd>);
  return typeof part === "string" ? <p>{printable(part)}</p> : <dl>{part.map(rowView)}</dl>;
}
