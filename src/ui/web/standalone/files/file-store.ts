// The state of the Files panel: one workspace's listing, the file in view, and the edits not yet saved.
import { signal } from "@preact/signals";
import { structuredPatch } from "diff";
import { messageOf } from "#guards/errors.ts";
import type { FileListing, WorkspaceFiles } from "#platform/browser/engine.ts";
import { serial } from "#platform/browser/serial.ts";
import { sameBytes } from "#system/files/changes.ts";
import { counted } from "#ui/web/parts/counted.ts";
import type { Messages } from "../messages.tsx";
import { type ImportSource, importInto } from "../transfer/import.ts";
import { foldersAbove, requireNoClash, workspacePath } from "../transfer/plan.ts";
import { bytesOf, type OpenFile, openFile } from "./open-file.ts";

const DIFF_MS = 300;
const MOST_SHOWN_LINES = 200;

export class FileStore {
  readonly listing = signal<readonly FileListing[]>([]);
  readonly expanded = signal<ReadonlySet<string>>(new Set());
  readonly selected = signal<string | undefined>(undefined);
  /** By path: the selected file, and those with drafts. */
  readonly openFiles = signal<ReadonlyMap<string, OpenFile>>(new Map());
  /** The paths with drafts. Unlike `openFiles`, it does not change at every keystroke. */
  readonly unsaved = signal<readonly string[]>([]);
  /** Counts the changes, for a view that is made of many files. */
  readonly revision = signal(0);
  /** While an import runs. */
  readonly progress = signal("");
  readonly messages: Messages;
  #files: WorkspaceFiles | undefined;
  /** Reads and saves run one at a time, so that an old read never overwrites a newer one. */
  readonly #inOrder = serial();
  #refreshQueued = false;

  constructor(messages: Messages) {
    this.messages = messages;
  }

  get files(): WorkspaceFiles {
    if (!this.#files) throw new Error("That workspace was closed. Open it again.");
    return this.#files;
  }

  get isBusy(): boolean {
    return this.progress.value !== "" || this.unsaved.value.length > 0;
  }

  /** Follows the changes to `files`, until the returned function is called. */
  attach(files: WorkspaceFiles): () => void {
    this.#files = files;
    const unwatch = files.watch(() => this.progress.value || this.#refreshSoon());
    this.#refreshSoon();
    return () => {
      unwatch();
      this.#files = undefined;
    };
  }

  toggle(folder: string): void {
    const expanded = new Set(this.expanded.value);
    if (!expanded.delete(folder)) expanded.add(folder);
    this.expanded.value = expanded;
  }

  select(path: string | undefined): Promise<void> {
    return this.#inOrder(async () => {
      if (path && !this.openFiles.value.has(path)) this.#put(openFile(path, await this.files.read(path)));
      this.selected.value = path;
      this.#keepOnly((file) => file.path === path || file.draft !== undefined);
    });
  }

  edit(path: string, text: string): void {
    const file = this.openFiles.value.get(path);
    if (file) this.#put({ ...file, draft: text === file.text && !file.stale ? undefined : text });
  }

  async discard(path: string): Promise<void> {
    const question = { title: "Discard your edits?", text: `${path} stays as it is stored.`, choices: ["Discard"] };
    if (await this.messages.ask(question)) await this.#dropDraft(path);
  }

  async #dropDraft(path: string): Promise<void> {
    const file = this.openFiles.value.get(path);
    if (file) this.#put({ ...file, draft: undefined, stale: false });
    await this.#inOrder(() => this.#refresh());
  }

  /** Overwrites only the version that the user has seen, however often the file changes while they decide. */
  async save(path: string): Promise<void> {
    let seen: { bytes?: Uint8Array } | undefined;
    for (;;) {
      const conflict = await this.#inOrder(() => this.#saveOver(path, seen));
      if (!conflict) return;
      const choice = await this.messages.ask({
        title: `${path} was ${conflict.bytes ? "changed" : "deleted"} meanwhile`,
        text: conflict.bytes ? "Saving yours would undo that change." : "Saving yours would bring it back.",
        detail: conflict.bytes && differences(conflict.file, openFile(path, conflict.bytes)),
        choices: ["Discard mine", "Save mine"],
      });
      if (choice === "Discard mine") await this.#dropDraft(path);
      if (choice !== "Save mine") return;
      seen = conflict;
    }
  }

  async create(given: string): Promise<void> {
    const path = pathOfNewFile(given, await this.files.list());
    await this.files.replace(path, new Uint8Array(), undefined);
    this.#reveal(path);
    await this.#inOrder(() => this.#refresh());
    await this.select(path);
  }

  /** A file or a folder. */
  async remove(path: string): Promise<void> {
    const inside = this.listing.value.filter((file) => file.path.startsWith(`${path}/`)).length;
    const edited = this.unsaved.value.filter((file) => `${file}/`.startsWith(`${path}/`));
    const text = [
      inside > 0 && `It holds ${counted(inside, "file")}.`,
      edited.length > 0 && `Your unsaved edits to ${edited.join(", ")} go with it.`,
      "This cannot be undone.",
    ]
      .filter(Boolean)
      .join(" ");
    if (!(await this.messages.ask({ title: `Delete ${path}?`, text, choices: ["Delete"] }))) return;
    await this.#inOrder(async () => {
      await this.files.remove(path);
      this.#keepOnly((file) => !`${file.path}/`.startsWith(`${path}/`));
      await this.#refresh();
    });
  }

  /** What a download of one file, or of all, reads. It asks about unsaved edits, and is undefined on Cancel. */
  async forDownload(only?: string): Promise<Pick<WorkspaceFiles, "list" | "read"> | undefined> {
    // After any save that is under way.
    const openFiles = await this.#inOrder(async () => this.openFiles.value);
    const { files } = this;
    const edited = this.unsaved.value.filter((path) => !only || path === only);
    if (edited.length === 0) return files;
    const choice = await this.messages.ask({
      title: "Download with your unsaved edits?",
      text: "These files have edits that are not saved:",
      detail: shortened(edited),
      choices: ["With them", "Without them"],
    });
    if (choice !== "With them") return choice && files;
    return {
      async list() {
        const stored = await files.list();
        const gone = edited.filter((path) => !stored.some((file) => file.path === path));
        return [...stored, ...gone.map((path) => ({ path, size: 0, executable: false }))];
      },
      async read(path) {
        const file = openFiles.get(path);
        return file?.draft === undefined ? files.read(path) : bytesOf(file, file.draft);
      },
    };
  }

  async import(source: ImportSource): Promise<void> {
    const keepFolder = async (top: string) => {
      const choice = await this.messages.ask({
        title: `Where do the files of ${top} go?`,
        text: "They can stay in a folder of that name, or go among the files at the top of the workspace.",
        choices: ["In the folder", "At the top"],
      });
      return choice && choice === "In the folder";
    };
    const choose = async (existing: string[]) => {
      const choice = await this.messages.ask({
        title: `Replace ${counted(existing.length, "file")}?`,
        text: "The workspace already has files of these names:",
        detail: shortened(existing),
        choices: ["Keep those here", "Replace"],
      });
      return choice && (choice === "Replace" ? "replace" : "keep");
    };
    const progress = (done: number, all: number): void => {
      this.progress.value = `Importing ${done} of ${all}…`;
    };
    this.progress.value = "Reading…";
    try {
      const text = await importInto(this.files, source, { keepFolder, choose, progress });
      if (text) this.messages.tell({ tone: "good", text });
    } finally {
      this.progress.value = "";
      this.#refreshSoon();
    }
  }

  /** Gives the conflict, if the file is no longer what was `seen`. */
  async #saveOver(
    path: string,
    seen?: { bytes?: Uint8Array },
  ): Promise<{ file: OpenFile; bytes?: Uint8Array } | undefined> {
    const file = this.openFiles.value.get(path);
    if (file?.draft === undefined) return undefined;
    const mine = bytesOf(file, file.draft);
    if (!(await this.files.replace(path, mine, (seen ?? file).bytes))) {
      const bytes = await this.#readIfThere(path);
      if (!same(bytes, mine)) return { file, bytes };
    }
    // The user may have typed on.
    const { draft = file.text ?? "" } = this.openFiles.value.get(path) ?? {};
    this.#put({ path, bytes: mine, text: file.draft });
    this.edit(path, draft);
    return undefined;
  }

  #readIfThere(path: string): Promise<Uint8Array | undefined> {
    return this.files.read(path).catch(async (error) => {
      if ((await this.files.list()).some((file) => file.path === path)) throw error;
      return undefined;
    });
  }

  #refreshSoon(): void {
    if (this.#refreshQueued) return;
    this.#refreshQueued = true;
    const refresh = (): Promise<void> => {
      this.#refreshQueued = false;
      return this.#refresh();
    };
    this.#inOrder(refresh).catch((error) => this.#files && this.messages.tell({ tone: "bad", text: messageOf(error) }));
  }

  async #refresh(): Promise<void> {
    const before = new Set(this.listing.value.map(({ path }) => path));
    this.listing.value = await this.files.list();
    const added = this.listing.value.filter(({ path }) => !before.has(path));
    for (const path of this.openFiles.value.keys()) {
      const bytes = await this.#readIfThere(path);
      if (!bytes) await this.#followMove(path, added);
      const file = this.openFiles.value.get(path);
      if (!file) continue;
      if (file.draft !== undefined) this.#put({ ...file, stale: !same(bytes, file.bytes) });
      else if (!bytes) this.#keepOnly((other) => other !== file);
      else if (!same(bytes, file.bytes)) this.#put(openFile(path, bytes));
    }
    this.revision.value++;
  }

  /** A file that is gone was moved if exactly one new file has its bytes. Its unsaved edits then go along. */
  async #followMove(from: string, added: readonly FileListing[]): Promise<void> {
    const bytes = this.openFiles.value.get(from)?.bytes;
    const copies: string[] = [];
    for (const { path, size } of added) {
      if (size === bytes?.length && same(await this.#readIfThere(path), bytes)) copies.push(path);
    }
    const [to] = copies;
    const file = this.openFiles.value.get(from);
    if (!file || !to || copies.length > 1 || this.openFiles.value.has(to)) return;
    this.#put({ ...file, path: to, stale: false });
    this.#keepOnly((other) => other !== file);
    this.#reveal(to);
    if (this.selected.value === from) this.selected.value = to;
  }

  #reveal(path: string): void {
    this.expanded.value = new Set([...this.expanded.value, ...foldersAbove(path)]);
  }

  #put(file: OpenFile): void {
    this.#setOpenFiles(new Map(this.openFiles.value).set(file.path, file));
  }

  #keepOnly(keeps: (file: OpenFile) => boolean): void {
    this.#setOpenFiles(new Map([...this.openFiles.value].filter(([, file]) => keeps(file))));
  }

  #setOpenFiles(files: ReadonlyMap<string, OpenFile>): void {
    this.openFiles.value = files;
    const unsaved = [...files.values()].filter(({ draft }) => draft !== undefined).map(({ path }) => path);
    if (unsaved.join("\0") !== this.unsaved.value.join("\0")) this.unsaved.value = unsaved;
  }
}

function same(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? sameBytes(a, b) : a === b;
}

function pathOfNewFile(given: string, listing: readonly FileListing[]): string {
  try {
    const path = workspacePath(given);
    const paths = listing.map((file) => file.path);
    if (/[\\/]$/.test(given)) throw new Error("A folder comes with its first file.");
    if (paths.includes(path)) throw new Error(`${path} is there already.`);
    requireNoClash([...paths, path]);
    return path;
  } catch (error) {
    throw new Error(`${messageOf(error)} Give a new path, such as src/main.ts.`);
  }
}

function differences({ text: before }: OpenFile, { text: after }: OpenFile): string | undefined {
  if (before === undefined || after === undefined) return undefined;
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: DIFF_MS });
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]);
  return lines && shortened(lines.filter((line) => !line.startsWith("\\")));
}

function shortened(lines: readonly string[]): string {
  const more = lines.length - MOST_SHOWN_LINES;
  return [...lines.slice(0, MOST_SHOWN_LINES), ...(more > 0 ? [`… and ${more} more`] : [])].join("\n");
}
