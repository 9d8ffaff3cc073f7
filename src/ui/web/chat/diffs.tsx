import { useSignal } from "@preact/signals";
import { h } from "preact";
import { useMemo } from "preact/hooks";
import { type DiffRow, diffRows, languageOfPath, totalCounts } from "#conversation/transcript/diffs.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import { paintedCode } from "../parts/code.tsx";
import { counted } from "../parts/counted.ts";
import { Exact, isPlainText } from "../parts/exact.tsx";

const OPEN_FILES = 8;
const FILES_AT_ONCE = 200;
const ROWS_AT_ONCE = 400;
const FOLDED = { files: 6, openFiles: 3, rows: 14 };
const SIGNS = { added: "+", removed: "-", same: " ", remark: " " };
const KIND_TONES = { create: "good", modify: "muted", move: "muted", delete: "bad" };

/** `folded` is for a card, where a long change must not fill the page. */
export function Diffs({ diffs, folded = false }: { diffs: readonly FileDiff[]; folded?: boolean }) {
  const most = useSignal(folded ? FOLDED.files : FILES_AT_ONCE);
  const isOpened = ({ kind }: FileDiff, index: number) =>
    folded ? index < FOLDED.openFiles && kind !== "delete" : index < OPEN_FILES;
  return (
    <div class="stack">
      {diffs.slice(0, most.value).map((diff, index) => (
        <File
          key={`${diff.kind} ${diff.path}`}
          diff={diff}
          opened={isOpened(diff, index)}
          rows={folded ? FOLDED.rows : ROWS_AT_ONCE}
        />
      ))}
      {diffs.length > most.value && (
        <button type="button" class="button" onClick={() => (most.value += FILES_AT_ONCE)}>
          Show more files ({diffs.length - most.value} left)
        </button>
      )}
    </div>
  );
}

export function Counts({ diffs }: { diffs: readonly FileDiff[] }) {
  const { added, removed } = totalCounts(diffs);
  return (
    <span class="counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}

function File({ diff, opened, rows }: { diff: FileDiff; opened: boolean; rows: number }) {
  const open = useSignal(opened);
  return (
    <details class="diff" open={open.value} onToggle={({ currentTarget }) => (open.value = currentTarget.open)}>
      <summary>
        <span class={`badge ${KIND_TONES[diff.kind]}`}>{diff.kind}</span>
        <code class="grow">
          <Exact text={(diff.from ? `${diff.from} → ${diff.path}` : diff.path).replaceAll("\n", "^J")} />
        </code>
        <Counts diffs={[diff]} />
      </summary>
      {open.value && diff.patch && <Patch patch={diff.patch} language={languageOfPath(diff.path)} first={rows} />}
    </details>
  );
}

/** `first` is the number of rows that it starts with. */
function Patch({ patch, language, first }: { patch: string; language: string; first: number }) {
  const rows = useMemo(() => diffRows(patch), [patch]);
  const most = useSignal(first);
  const left = rows.length - most.value;
  return (
    <div class="patch mono">
      {rows.slice(0, most.value).map((row) => h(Row, { row, language }))}
      {left > 0 && (
        <button type="button" class="link" onClick={() => (most.value += Math.max(ROWS_AT_ONCE, most.value))}>
          Show more ({counted(left, "line")} left)
        </button>
      )}
    </div>
  );
}

function Row({ row: { kind, text, before, after }, language }: { row: DiffRow; language?: string }) {
  const content = useMemo(() => {
    // A line with characters that could hide something has them marked, in place of colours.
    if (kind === "remark" || !isPlainText(text)) return <Exact text={text} />;
    return <span class="exact">{paintedCode(text, language)}</span>;
  }, [kind, text, language]);
  return (
    <div class={`line ${kind}`}>
      <span class="place" aria-hidden="true">
        {after ?? before}
      </span>
      <span class="sign">{SIGNS[kind]}</span>
      {h(kind === "added" ? "ins" : kind === "removed" ? "del" : "span", null, content)}
    </div>
  );
}
