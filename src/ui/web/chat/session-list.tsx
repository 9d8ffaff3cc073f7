import { useSignal } from "@preact/signals";
import type { SessionListing } from "#conversation/remote/backend.ts";
import { shortened } from "#text/printable.ts";
import { counted } from "../parts/counted.ts";
import { IconButton } from "../parts/icon.tsx";
import { FormDialog } from "../parts/modal.tsx";
import type { TabStore } from "../state/tab-store.ts";

const LISTED_AT_ONCE = 100;
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export function StateMark({ listing }: { listing: SessionListing | undefined }) {
  if (listing?.asking) return <span class="dot" role="img" aria-label="Waiting for you" title="Waiting for you" />;
  return listing?.busy ? <span class="spinner" role="img" aria-label="Working" title="Working" /> : null;
}

export function SessionList({ store, onOpen }: { store: TabStore; onOpen?(): void }) {
  const query = useSignal("");
  const most = useSignal(LISTED_AT_ONCE);
  const asked = useSignal<{ action: "rename" | "delete"; listing: SessionListing } | undefined>(undefined);
  const all = store.sessions.value.filter(({ title, messages, busy }) => title || messages > 0 || busy);
  const found = all.filter(({ title }) => title.toLowerCase().includes(query.value.trim().toLowerCase()));
  const onClose = () => (asked.value = undefined);

  function drawListing(listing: SessionListing) {
    const { id, time, messages } = listing;
    const title = shortened(listing.title, 120) || "New session";
    const date = new Date(time);
    return (
      <li key={id}>
        <button
          type="button"
          class="entry"
          aria-current={id === store.active.value?.id}
          onClick={() => {
            store.open(id);
            onOpen?.();
          }}
        >
          <span class="name">
            <StateMark listing={listing} />
            <span class="clipped">{title}</span>
          </span>
          <span class="time clipped">
            {Number.isNaN(date.getTime()) ? "" : `${WHEN.format(date)} · `}
            {counted(messages, "message")}
          </span>
        </button>
        <span class="entry-actions">
          <IconButton
            icon="rename"
            label={`Rename ${title}`}
            onClick={() => (asked.value = { action: "rename", listing })}
          />
          <IconButton
            icon="delete"
            label={`Delete ${title}`}
            onClick={() => (asked.value = { action: "delete", listing })}
          />
        </span>
      </li>
    );
  }

  return (
    <nav class="sessions" aria-label="Sessions">
      <div class="row">
        <h2 class="label grow">Sessions</h2>
        {onOpen && <IconButton icon="close" label="Close the list" onClick={onOpen} />}
      </div>
      <input
        type="search"
        class="field"
        aria-label="Find a session"
        placeholder="Find a session"
        value={query.value}
        onInput={({ currentTarget }) => (query.value = currentTarget.value)}
      />
      <ul>{found.slice(0, most.value).map(drawListing)}</ul>
      {found.length === 0 && <p class="time">{all.length > 0 ? "No title has those words." : "None yet."}</p>}
      {found.length > most.value && (
        <button type="button" class="button" onClick={() => (most.value += LISTED_AT_ONCE)}>
          Show older sessions
        </button>
      )}
      {asked.value?.action === "rename" && <Rename store={store} listing={asked.value.listing} onClose={onClose} />}
      {asked.value?.action === "delete" && <Delete store={store} listing={asked.value.listing} onClose={onClose} />}
    </nav>
  );
}

interface DialogProps {
  store: TabStore;
  listing: SessionListing;
  onClose(): void;
}

function Rename({ store, listing, onClose }: DialogProps) {
  const title = useSignal(listing.title);
  const rename = () => store.rename(listing.id, title.value.trim());
  return (
    <FormDialog title="Rename the session" action="Rename" onSubmit={rename} onClose={onClose}>
      <input
        class="field"
        aria-label="Title"
        required
        pattern=".*\S.*"
        value={title.value}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => (title.value = currentTarget.value)}
      />
    </FormDialog>
  );
}

function Delete({ store, listing: { id, title }, onClose }: DialogProps) {
  return (
    <FormDialog title="Delete the session?" action="Delete" danger onSubmit={() => store.delete(id)} onClose={onClose}>
      <p class="plain">"{shortened(title, 120)}" is deleted for good. The files that it changed stay as they are.</p>
    </FormDialog>
  );
}
