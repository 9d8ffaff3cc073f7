// Which workspace this tab has open.
import { signal } from "@preact/signals";
import { z } from "zod";
import { messageOf } from "#guards/errors.ts";
import { type Engine, type OpenWorkspace, SCRATCH, type WorkspaceListing } from "#platform/browser/engine.ts";
import { forgetScope } from "../state/storage.ts";
import { FileStore } from "./files/file-store.ts";
import type { Messages } from "./messages.tsx";
import { storedGuards } from "./settings/guards.ts";
import { Stored } from "./settings/stored.ts";

const FIRST_NAME = "My workspace";

export interface Current extends OpenWorkspace {
  id: string;
  store: FileStore;
}

export class Workspaces {
  readonly listed = signal<readonly WorkspaceListing[]>([]);
  readonly current = signal<Current | undefined>(undefined);
  readonly #engine: Engine;
  readonly #messages: Messages;
  /** Unsaved edits outlast a visit to another workspace. */
  readonly #fileStores = new Map<string, FileStore>();
  /** A tab goes back to its own; a new tab, to the last of any. */
  readonly #last = [new Stored("workspace", z.string(), "tab"), new Stored("workspace", z.string())];

  constructor(engine: Engine, messages: Messages) {
    this.#engine = engine;
    this.#messages = messages;
  }

  nameOf(id: string): string {
    return this.listed.value.find((listing) => listing.id === id)?.name ?? "Scratch";
  }

  get wouldLoseWork(): boolean {
    return [...this.#fileStores].some(
      ([id, store]) => store.isBusy || (id === SCRATCH && store.listing.value.length > 0),
    );
  }

  async restore(): Promise<void> {
    try {
      await this.refresh();
      const ids = this.listed.value.map(({ id }) => id);
      const last = this.#last
        .map((stored) => stored.read().value)
        .find((id) => id === SCRATCH || ids.includes(id ?? ""));
      const id = last ?? ids[0];
      await (id ? this.open(id) : this.create(FIRST_NAME));
    } catch (error) {
      this.#messages.tell({
        tone: "warn",
        text: `${messageOf(error)} Scratch is open instead, and is gone after a reload.`,
      });
      await this.#enter(SCRATCH);
    }
  }

  async refresh(): Promise<void> {
    this.listed.value = await this.#engine.listWorkspaces();
  }

  /** False when the user would rather stay. */
  async open(id: string): Promise<boolean> {
    if (id === this.current.value?.id) return true;
    if (!(await this.mayStopTurns())) return false;
    await this.#enter(id);
    this.#messages.clear();
    for (const stored of this.#last) stored.tryWrite(id);
    return true;
  }

  async create(name: string): Promise<boolean> {
    const { id } = await this.#engine.createWorkspace(name);
    await this.refresh();
    return this.open(id);
  }

  async rename(id: string, name: string): Promise<void> {
    await this.#engine.renameWorkspace(id, name);
    await this.refresh();
  }

  async remove(id: string): Promise<void> {
    const text = "Its files and sessions are deleted from this browser, for good.";
    if (!(await this.#messages.ask({ title: `Delete ${this.nameOf(id)}?`, text, choices: ["Delete"] }))) return;
    if (id === this.current.value?.id) {
      const other = this.listed.value.find((listing) => listing.id !== id);
      await this.#enter(other?.id ?? SCRATCH).catch(() => this.#enter(SCRATCH));
    }
    await this.#engine.deleteWorkspace(id);
    this.#fileStores.delete(id);
    storedGuards(id).remove();
    forgetScope(id);
    await this.refresh();
  }

  async mayStopTurns(): Promise<boolean> {
    const sessions = (await this.current.value?.backend.listSessions().catch(() => [])) ?? [];
    if (!sessions.some(({ busy }) => busy)) return true;
    const text = "The agent is still working in this workspace. What it has done so far is kept.";
    return (await this.#messages.ask({ title: "Stop the running turn?", text, choices: ["Stop it"] })) !== undefined;
  }

  /** The old one stays unless the new one opens and the old one's sessions are saved. */
  async #enter(id: string): Promise<void> {
    const opened = await this.#engine.openWorkspace(id);
    try {
      await this.current.value?.close();
    } catch (error) {
      await opened.close();
      throw error;
    }
    const store = this.#fileStores.get(id) ?? new FileStore(this.#messages);
    this.#fileStores.set(id, store);
    const detach = store.attach(opened.files);
    this.current.value = { ...opened, id, store, close: () => opened.close().then(detach) };
  }
}
