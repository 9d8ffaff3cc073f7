import { useSignal } from "@preact/signals";
import { h } from "preact";
import { useMemo } from "preact/hooks";
import type { FileDiff } from "#system/files/file-diff.ts";
import { counted } from "../parts/counted.ts";
import { Exact } from "../parts/exact.tsx";
import { type DiffRow, diffRows } from "./diff-rows.ts";

const OPEN_FILES = 8;
const FILES_AT_ONCE = 200;
const ROWS_AT_ONCE = 400;
const SIGNS = { added: "+", removed: "-", same: " ", remark: " " };
const KIND_TONES = { create: "good", modify: "muted", move: "muted", delete: "bad" };

export function Diffs({ diffs }: { diffs: readonly FileDiff[] }) {
  const most = useSignal(FILES_AT_ONCE);
  return (
    <div class="stack">
      {diffs.slice(0, most.value).map((diff, index) => (
        <File key={`${diff.kind} ${diff.path}`} diff={diff} opened={index < OPEN_FILES} />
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
  const sum = (side: "added" | "removed") => diffs.reduce((total, diff) => total + diff[side], 0);
  return (
    <span class="counts">
      <span class="good">+{sum("added")}</span> <span class="bad">−{sum("removed")}</span>
    </span>
  );
}

function File({ diff, opened }: { diff: FileDiff; opened: boolean }) {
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
      {open.value && diff.patch && <Patch patch={diff.patch} />}
    </details>
  );
}

export function Patch({ patch }: { patch: string }) {
  const rows = useMemo(() => diffRows(patch), [patch]);
  const most = useSignal(ROWS_AT_ONCE);
  const left = rows.length - most.value;
  return (
    <div class="patch mono">
      {rows.slice(0, most.value).map(drawRow)}
      {left > 0 && (
        <button type="button" class="link" onClick={() => (most.value += Math.max(ROWS_AT_ONCE, most.value))}>
          Show more ({counted(left, "line")} left)
        </button>
      )}
    </div>
  );
}

function drawRow({ kind, text, before, after }: DiffRow) {
  return (
    <div class={`line ${kind}`}>
      <span class="place" aria-hidden="true">
        {after ?? before}
      </span>
      <span class="sign">{SIGNS[kind]}</span>
      {h(kind === "added" ? "ins" : kind === "removed" ? "del" : "span", null, <Exact text={text} />)}
    </div>
  );
}
