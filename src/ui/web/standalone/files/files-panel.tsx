import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { NameForm } from "../name-form.tsx";
import type { ImportSource } from "../transfer/import.ts";
import { readZip } from "../transfer/read-zip.ts";
import { fileNameOf, writeZip } from "../transfer/write-zip.ts";
import { download } from "./download.ts";
import type { FileStore } from "./file-store.ts";
import { FileView } from "./file-view.tsx";

const BY_NAME = new Intl.Collator(undefined, { numeric: true }).compare;

interface Props {
  store: FileStore;
  workspaceName: string;
}

function folderSource(files: readonly [File, ...File[]]): ImportSource {
  const incoming = files.map((file) => ({
    path: file.webkitRelativePath || file.name,
    size: file.size,
    read: async () => new Uint8Array(await file.arrayBuffer()),
  }));
  const name = files[0].webkitRelativePath.split("/")[0] || "the folder";
  return { name, cure: "Choose a part of it, or a copy without that.", list: async () => incoming };
}

function zipSource([file]: readonly [File, ...File[]]): ImportSource {
  return { name: file.name, cure: "Unpack it, and import the folder that you need.", list: () => readZip(file) };
}

export function FilesPanel({ store, workspaceName }: Props) {
  const file = store.openFiles.value.get(store.selected.value ?? "");
  return (
    <div class={file ? "files has-file" : "files"}>
      <Sidebar store={store} workspaceName={workspaceName} />
      {file ? (
        <FileView key={file.path} store={store} file={file} />
      ) : (
        <p class="files-hint muted">Choose a file to read or edit it.</p>
      )}
    </div>
  );
}

function Sidebar({ store, workspaceName }: Props) {
  const naming = useSignal(false);
  const toggleNaming = (): void => {
    naming.value = !naming.value;
  };
  const create = (path: string) => store.messages.attempt(() => store.create(path).then(toggleNaming));
  const downloadAll = async (): Promise<void> => {
    const name = fileNameOf(workspaceName);
    const files = await store.forDownload();
    if (files) download(`${name}.zip`, await writeZip(files, name));
  };
  // A file with unsaved edits stays listed after it was deleted, so that they can still be saved.
  const paths = [...new Set([...store.listing.value.map(({ path }) => path), ...store.unsaved.value])];
  return (
    <div class="files-side">
      <div class="files-actions">
        <Importer store={store} label="Import folder" picks={{ webkitdirectory: true }} source={folderSource} />
        <Importer store={store} label="Import ZIP" picks={{ accept: ".zip,application/zip" }} source={zipSource} />
        <button type="button" class="button" onClick={toggleNaming}>
          New file
        </button>
        <button
          type="button"
          class="button"
          disabled={paths.length === 0}
          onClick={() => store.messages.attempt(downloadAll)}
        >
          Download ZIP
        </button>
      </div>
      {naming.value && <NameForm label="Path" verb="Create" submit={create} cancel={toggleNaming} />}
      <p class="notice files-progress" role="status">
        {store.progress}
      </p>
      <nav class="tree" aria-label="Files of the workspace">
        <Tree store={store} prefix="" paths={paths} />
        {paths.length === 0 && <p class="muted">No files yet. Import a project, or ask the agent to start one.</p>}
      </nav>
    </div>
  );
}

interface ImporterProps {
  store: FileStore;
  label: string;
  picks: Partial<Pick<HTMLInputElement, "accept" | "webkitdirectory">>;
  source(files: readonly [File, ...File[]]): ImportSource;
}

function Importer({ store, label, picks, source }: ImporterProps) {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const [first, ...rest] = currentTarget.files ?? [];
    // So that the same choice counts again.
    currentTarget.value = "";
    if (first) void store.messages.attempt(() => store.import(source([first, ...rest])));
  };
  return (
    <>
      <button
        type="button"
        class="button"
        disabled={store.progress.value !== ""}
        onClick={() => input.current?.click()}
      >
        {label}
      </button>
      <input ref={input} type="file" hidden {...picks} onChange={take} />
    </>
  );
}

interface TreeProps {
  store: FileStore;
  /** Empty, or a folder's path with its slash. */
  prefix: string;
  /** Of every file below. */
  paths: readonly string[];
}

/** Draws only the folders that are open. */
function Tree({ store, prefix, paths }: TreeProps) {
  const children = Map.groupBy(paths, (path) => path.slice(prefix.length).replace(/\/.*/s, "/"));
  const isFolder = (name: string) => name.endsWith("/");
  const names = [...children.keys()].sort((a, b) => Number(isFolder(b)) - Number(isFolder(a)) || BY_NAME(a, b));
  return (
    <ul>
      {names.map((entry) => {
        const folder = isFolder(entry);
        const name = folder ? entry.slice(0, -1) : entry;
        const path = prefix + name;
        const expanded = folder ? store.expanded.value.has(path) : undefined;
        return (
          <li key={entry}>
            <div class="tree-row">
              <button
                type="button"
                class="tree-name clipped"
                title={path}
                aria-expanded={expanded}
                aria-current={!folder && store.selected.value === path}
                onClick={() => (folder ? store.toggle(path) : store.messages.attempt(() => store.select(path)))}
              >
                {name}
              </button>
              {store.unsaved.value.includes(path) && <span class="badge warn">unsaved</span>}
              <button
                type="button"
                class="tree-delete"
                aria-label={`Delete ${path}`}
                title="Delete"
                onClick={() => store.messages.attempt(() => store.remove(path))}
              >
                ×
              </button>
            </div>
            {expanded && <Tree store={store} prefix={prefix + entry} paths={children.get(entry) ?? []} />}
          </li>
        );
      })}
    </ul>
  );
}
