import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { imageTypeOf } from "#system/files/image.ts";
import { MEGABYTE } from "#system/files/limits.ts";
import { Preview } from "../preview/preview.tsx";
import { download } from "./download.ts";
import type { FileStore } from "./file-store.ts";
import { MOST_EDITED_BYTES, type OpenFile } from "./open-file.ts";

interface Props {
  store: FileStore;
  file: OpenFile;
}

export function FileView({ store, file }: Props) {
  const previewing = useSignal(false);
  const { path, bytes, text, draft, stale } = file;
  const act = (action: () => Promise<void>) => () => store.messages.attempt(action);
  const save = act(() => store.save(path));
  const downloadOne = act(async () => {
    const files = await store.forDownload(path);
    if (files) download(path.split("/").at(-1) ?? path, await files.read(path));
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void save();
  };
  const togglePreview = (): void => {
    previewing.value = !previewing.value;
  };
  return (
    <section class="file-view" aria-label={path}>
      <div class="row file-bar">
        <button type="button" class="button quiet file-back" onClick={act(() => store.select(undefined))}>
          ‹ All files
        </button>
        <h2 class="mono clipped">{path}</h2>
        {/\.html?$/i.test(path) && (
          <button type="button" class="button" onClick={togglePreview}>
            {previewing.value ? "Source" : "Preview"}
          </button>
        )}
        <button type="button" class="button" onClick={downloadOne}>
          Download
        </button>
        {draft !== undefined && (
          <button type="button" class="button" onClick={act(() => store.discard(path))}>
            Discard
          </button>
        )}
        {text !== undefined && (
          <button type="button" class="button primary" disabled={draft === undefined} onClick={save}>
            Save
          </button>
        )}
      </div>
      {stale && (
        <p class="notice warn" role="status">
          This file has changed since you began to edit it, or is gone. Saving will ask whose version stays.
        </p>
      )}
      {previewing.value && <Preview store={store} path={path} draft={draft} />}
      {!previewing.value && text === undefined && <NotText path={path} bytes={bytes} />}
      {!previewing.value && text !== undefined && (
        <textarea
          class="field mono file-text"
          aria-label={`Text of ${path}`}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          value={draft ?? text}
          onInput={(event) => store.edit(path, event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      )}
    </section>
  );
}

function NotText({ path, bytes }: Pick<OpenFile, "path" | "bytes">) {
  const type = imageTypeOf(bytes);
  const source = useMemo(() => type && `data:${type};base64,${bytes.toBase64()}`, [type, bytes]);
  if (source) return <img class="file-image" src={source} alt={path} />;
  const why = bytes.length > MOST_EDITED_BYTES ? `over ${MOST_EDITED_BYTES / MEGABYTE} MB` : "not text";
  return (
    <p class="files-hint muted">
      This file of {bytes.length.toLocaleString("en")} bytes is {why}. Download it to open it.
    </p>
  );
}
