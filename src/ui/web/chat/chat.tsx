import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { shortened } from "#text/printable.ts";
import { IconButton } from "../parts/icon.tsx";
import { Modal } from "../parts/modal.tsx";
import type { TabStore } from "../state/tab-store.ts";
import { SessionList, StateMark } from "./session-list.tsx";
import { SessionView } from "./session-view.tsx";
import { UndoButtons } from "./undo-buttons.tsx";

/** From this width, the list of sessions is beside the chat. */
const WIDE = "(min-width: 1000px)";

export function Chat({ store }: { store: TabStore }) {
  const wide = useSignal(matchMedia(WIDE).matches);
  const beside = useSignal(true);
  const drawer = useSignal(false);
  const active = store.active.value;
  const listShown = wide.value ? beside : drawer;
  const closeDrawer = () => (drawer.value = false);

  useEffect(() => {
    const query = matchMedia(WIDE);
    query.onchange = () => (wide.value = query.matches);
    return () => (query.onchange = null);
  }, []);

  return (
    <>
      {wide.value && beside.value && <SessionList store={store} />}
      {!wide.value && drawer.value && (
        <Modal label="Sessions" kind="drawer" onClose={closeDrawer}>
          <SessionList store={store} onOpen={closeDrawer} />
        </Modal>
      )}
      <div class="session">
        <div class="tab-bar">
          <IconButton
            icon="list"
            label={listShown.value ? "Hide the sessions" : "Show the sessions"}
            onClick={() => (listShown.value = !listShown.value)}
          />
          <Tabs store={store} />
          <IconButton icon="plus" label="Start a new session" onClick={() => store.create()} />
          <span class="grow" />
          {active && <UndoButtons key={active.id} store={store} session={active} />}
        </div>
        {active ? (
          <SessionView key={active.id} store={store} session={active} />
        ) : (
          <div class="welcome">
            <p class="muted">No session is open.</p>
            <button type="button" class="button primary" onClick={() => store.create()}>
              Start a session
            </button>
          </div>
        )}
      </div>
    </>
  );
}

function Tabs({ store }: { store: TabStore }) {
  const strip = useRef<HTMLElement>(null);
  const active = store.active.value;
  useEffect(() => {
    strip.current?.querySelector(".front")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [active]);
  return (
    <nav ref={strip} class="tabs" aria-label="Open sessions">
      {store.tabs.value.map((tab) => {
        const title = shortened(store.titleOf(tab), 80);
        return (
          <div key={tab.id} class={tab === active ? "tab front" : "tab"}>
            <button type="button" title={title} aria-current={tab === active} onClick={() => store.open(tab.id)}>
              <StateMark listing={store.listingOf(tab.id)} />
              <span class="clipped">{title}</span>
            </button>
            <IconButton icon="close" label={`Close ${title}`} onClick={() => store.close(tab.id)} />
          </div>
        );
      })}
    </nav>
  );
}
