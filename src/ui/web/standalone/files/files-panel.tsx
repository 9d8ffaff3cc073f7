import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { NameForm } from "../name-form.tsx";
import type { ImportSource } from "../transfer/import.ts";
import { readZip } from "../transfer/read-zip.ts";
import { fileNameOf, writeZip } from "../transfer/write-zip.ts";
import { download } from "./download.ts";
import type { FileDesk } from "./file-desk.ts";
import { FileView } from "./file-view.tsx";
import { Tree } from "./tree.tsx";

interface Props {
  desk: FileDesk;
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

export function FilesPanel({ desk, workspaceName }: Props) {
  const file = desk.held.value.get(desk.selected.value ?? "");
  return (
    <div class={file ? "files has-file" : "files"}>
      <Sidebar desk={desk} workspaceName={workspaceName} />
      {file ? (
        <FileView key={file.path} desk={desk} file={file} />
      ) : (
        <p class="files-hint muted">Choose a file to read or edit it.</p>
      )}
    </div>
  );
}

function Sidebar({ desk, workspaceName }: Props) {
  const naming = useSignal(false);
  const toggleNaming = (): void => {
    naming.value = !naming.value;
  };
  const create = (path: string) => desk.messages.attempt(() => desk.create(path).then(toggleNaming));
  const downloadAll = async (): Promise<void> => {
    const name = fileNameOf(workspaceName);
    const files = await desk.forDownload();
    if (files) download(`${name}.zip`, await writeZip(files, name));
  };
  // A file with unsaved edits stays listed after it was deleted, so that they can still be saved.
  const paths = [...new Set([...desk.listing.value.map(({ path }) => path), ...desk.unsaved.value])];
  return (
    <div class="files-side">
      <div class="files-actions">
        <Importer desk={desk} label="Import folder" picks={{ webkitdirectory: true }} source={folderSource} />
        <Importer desk={desk} label="Import ZIP" picks={{ accept: ".zip,application/zip" }} source={zipSource} />
        <button type="button" class="button" onClick={toggleNaming}>
          New file
        </button>
        <button
          type="button"
          class="button"
          disabled={paths.length === 0}
          onClick={() => desk.messages.attempt(downloadAll)}
        >
          Download ZIP
        </button>
      </div>
      {naming.value && <NameForm label="Path" verb="Create" submit={create} cancel={toggleNaming} />}
      <p class="notice files-progress" role="status">
        {desk.progress}
      </p>
      <nav class="tree" aria-label="Files of the workspace">
        <Tree desk={desk} prefix="" paths={paths} />
        {paths.length === 0 && <p class="muted">No files yet. Import a project, or ask the agent to start one.</p>}
      </nav>
    </div>
  );
}

interface ImporterProps {
  desk: FileDesk;
  label: string;
  picks: Partial<Pick<HTMLInputElement, "accept" | "webkitdirectory">>;
  source(files: readonly [File, ...File[]]): ImportSource;
}

function Importer({ desk, label, picks, source }: ImporterProps) {
  const input = useRef<HTMLInputElement>(null);
  const take = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    const [first, ...rest] = currentTarget.files ?? [];
    // So that the same choice counts again.
    currentTarget.value = "";
    if (first) void desk.messages.attempt(() => desk.import(source([first, ...rest])));
  };
  return (
    <>
      <button type="button" class="button" disabled={desk.progress.value !== ""} onClick={() => input.current?.click()}>
        {label}
      </button>
      <input ref={input} type="file" hidden {...picks} onChange={take} />
    </>
  );
}
