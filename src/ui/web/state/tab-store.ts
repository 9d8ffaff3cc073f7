// The open tabs and the list of sessions. Only the tab in front is followed: a browser allows an origin few
// connections, and the list says which of the other sessions are busy or waiting.
import { batch, computed, signal } from "@preact/signals";
import type { Backend, SessionListing } from "#conversation/remote/backend.ts";
import { messageOf } from "#guards/errors.ts";
import { OpenSession } from "./open-session.ts";
import { type TabSlot, tabSlot, textOr, textsOf } from "./storage.ts";

const LIST_EVERY_MS = 3000;
/** A page that has been out of sight this long gives up its connection until it is seen again. */
const HIDDEN_MS = 30_000;

interface StoredTabs {
  tabs: string[];
  active: string;
}

export class TabStore {
  readonly backend: Backend;
  readonly tabs = signal<readonly OpenSession[]>([]);
  readonly active = signal<OpenSession | undefined>(undefined);
  /** Why the backend does not answer. */
  readonly outage = signal<string | undefined>(undefined);
  /** Why the user's last action failed. */
  readonly alert = signal<string | undefined>(undefined);
  readonly #listed = signal<readonly SessionListing[]>([]);
  readonly #scope: string;
  readonly #slot: TabSlot<StoredTabs>;
  readonly #closed = new AbortController();
  readonly #following = signal<AbortController | undefined>(undefined);
  #listings = 0;
  #hiddenTimer: ReturnType<typeof setTimeout> | undefined;

  /** The list, with the live state of the tab in front. */
  readonly sessions = computed((): readonly SessionListing[] => {
    const active = this.active.value;
    const status = active?.status.value;
    return this.#listed.value.map((listing) => {
      if (!status || !this.#following.value || listing.id !== active.id) return listing;
      const asking = active.prompts.value.length > 0;
      return { ...listing, title: status.title || listing.title, busy: status.busy, asking };
    });
  });

  constructor(backend: Backend, scope: string) {
    this.backend = backend;
    this.#scope = scope;
    this.#slot = tabSlot(`${scope}:tabs`, ({ tabs, active }) => ({ tabs: textsOf(tabs), active: textOr(active, "") }));
  }

  async start(): Promise<void> {
    const { signal } = this.#closed;
    const stored = this.#slot.read();
    this.tabs.value = stored.tabs.map((id) => new OpenSession(this.#scope, id));
    const front = this.tabs.value.find(({ id }) => id === stored.active) ?? this.tabs.value[0];
    document.addEventListener("visibilitychange", () => this.#onVisibility(), { signal });
    if (front) this.open(front.id);
    else await this.create();
    if (await this.refresh()) await this.#dropEmptyTabs();
    while (!signal.aborted) {
      await new Promise((resolve) => setTimeout(resolve, LIST_EVERY_MS));
      const wasOut = this.outage.value !== undefined;
      if (!signal.aborted && (await this.refresh()) && wasOut && !this.#following.value) this.retry();
    }
  }

  stop(): void {
    this.#closed.abort();
    this.#unfollow();
    clearTimeout(this.#hiddenTimer);
  }

  /** Runs the user's action, and shows why if it fails. */
  async attempt(action: () => Promise<unknown>): Promise<boolean> {
    this.alert.value = undefined;
    try {
      await action();
      return true;
    } catch (error) {
      this.alert.value = messageOf(error);
      return false;
    }
  }

  /** Whether the backend answered. */
  async refresh(): Promise<boolean> {
    const number = ++this.#listings;
    try {
      const listed = await this.backend.listSessions();
      const differs = JSON.stringify(listed) !== JSON.stringify(this.#listed.value);
      if (number === this.#listings && differs) this.#listed.value = listed;
      if (this.alert.value === this.outage.value) this.alert.value = undefined;
      this.outage.value = undefined;
      return true;
    } catch (error) {
      this.outage.value = messageOf(error);
      return false;
    }
  }

  listingOf(id: string): SessionListing | undefined {
    return this.sessions.value.find((listing) => listing.id === id);
  }

  titleOf(session: OpenSession): string {
    return this.listingOf(session.id)?.title || session.status.value?.title || "New session";
  }

  async create(): Promise<void> {
    await this.attempt(async () => this.open(await this.backend.createSession()));
  }

  open(id: string): void {
    const known = this.tabs.value.find((tab) => tab.id === id);
    if (known && known === this.active.value) return;
    const tab = known ?? new OpenSession(this.#scope, id);
    this.#arrange(known ? this.tabs.value : [...this.tabs.value, tab], tab);
  }

  /** The session goes on, and its draft is kept. */
  close(id: string): void {
    const at = this.tabs.value.findIndex((tab) => tab.id === id);
    if (at < 0) return;
    const rest = this.tabs.value.toSpliced(at, 1);
    const active = this.active.value;
    this.#arrange(rest, active?.id === id ? (rest[at] ?? rest.at(-1)) : active);
    if (rest.length === 0) void this.create();
  }

  async rename(id: string, title: string): Promise<void> {
    await this.backend.changeSession(id, { title });
    await this.refresh();
  }

  async delete(id: string): Promise<void> {
    const tab = this.tabs.value.find((tab) => tab.id === id) ?? new OpenSession(this.#scope, id);
    // Otherwise the end of its stream would look like a lost session.
    if (tab === this.active.value) this.#unfollow();
    try {
      await this.backend.deleteSession(id);
      tab.draft.clear();
      this.close(id);
    } finally {
      if (!this.#following.value) this.#follow();
    }
    await this.refresh();
  }

  retry(): void {
    if (this.active.value) this.#follow();
    else void this.create();
  }

  #arrange(tabs: readonly OpenSession[], active: OpenSession | undefined, replaceable = true): void {
    if (this.#closed.signal.aborted) return;
    const switched = active !== this.active.value;
    batch(() => {
      this.tabs.value = tabs;
      this.active.value = active;
    });
    this.#slot.write({ tabs: tabs.map(({ id }) => id), active: active?.id ?? "" });
    if (!switched) return;
    this.#follow(replaceable);
    void this.refresh();
  }

  #follow(replaceable = true): void {
    this.#unfollow();
    const tab = this.active.value;
    if (!tab || this.#closed.signal.aborted) return;
    const following = new AbortController();
    this.#following.value = following;
    const lost = async (error: unknown): Promise<void> => {
      if (following.signal.aborted) return;
      this.#unfollow();
      const isGone = (await this.refresh()) && !this.listingOf(tab.id);
      if (isGone && replaceable && (await this.attempt(() => this.#replace(tab)))) return;
      tab.failure.value = messageOf(error);
    };
    // A backend may resolve as soon as the session is open, so only a rejection means that the stream was lost.
    tab.follow(this.backend, following.signal).catch(lost);
  }

  #unfollow(): void {
    this.#following.value?.abort();
    this.#following.value = undefined;
  }

  /** A session is gone when it was deleted elsewhere, or was empty at a restart. A new one inherits its draft. */
  async #replace(gone: OpenSession): Promise<void> {
    const replacement = new OpenSession(this.#scope, await this.backend.createSession());
    await gone.draft.loaded;
    replacement.draft.takeBack([gone.draft.value]);
    gone.draft.clear();
    const tabs = this.tabs.value.map((tab) => (tab === gone ? replacement : tab));
    this.#arrange(tabs, this.active.value === gone ? replacement : this.active.value, false);
    if (gone.transcript.items.length > 0) this.alert.value = "That session was deleted elsewhere. This is a new one.";
  }

  async #dropEmptyTabs(): Promise<void> {
    await Promise.all(this.tabs.value.map(({ draft }) => draft.loaded));
    const active = this.active.value;
    const matters = (tab: OpenSession) => tab === active || this.listingOf(tab.id) || !tab.draft.isEmpty;
    this.#arrange(this.tabs.value.filter(matters), active);
  }

  #onVisibility(): void {
    clearTimeout(this.#hiddenTimer);
    if (document.hidden) for (const { draft } of this.tabs.value) draft.handOver();
    if (document.hidden) this.#hiddenTimer = setTimeout(() => this.#unfollow(), HIDDEN_MS);
    else if (!this.#following.value) this.#follow();
  }
}
