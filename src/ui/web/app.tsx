import { effect, type Signal, signal } from "@preact/signals";
import { type ComponentType, render } from "preact";
import { printable } from "#text/printable.ts";
import { Chat } from "./chat/chat.tsx";
import { Icon, IconButton } from "./parts/icon.tsx";
import { Playground } from "./policy/playground.tsx";
import { TabStore } from "./state/tab-store.ts";
import "./styles/page.css";
import type { Backend } from "#conversation/remote/backend.ts";

/** A view beside Chat and Policy. It is mounted while it is shown, in a box that fills the page and scrolls. */
interface Panel {
  id: string;
  label: string;
  /** It is hidden, not removed, while another view is shown, so that what was typed in it stays. */
  staysMounted?: boolean;
  component: ComponentType;
}

interface AppOptions {
  backend: Backend;
  /** Open tabs and drafts are stored under this name, apart from those of other workspaces. */
  scope: string;
  panels?: readonly Panel[];
  /** Shown in the header, after the product's name. */
  header?: ComponentType;
}

export interface MountedApp {
  /** By a panel's id, or "chat" or "policy". */
  show(panel: string): void;
  /** Stops following sessions, and empties the root. */
  unmount(): void;
}

const VIEWS = [
  { id: "chat", label: "Chat" },
  { id: "policy", label: "Policy" },
];

export function mountApp(root: HTMLElement, options: AppOptions): MountedApp {
  const store = new TabStore(options.backend, options.scope);
  const view = signal("chat");
  const { title } = document;
  const stopTitling = effect(() => {
    document.title = store.sessions.value.some(({ asking }) => asking) ? `● Waiting for you · ${title}` : title;
  });
  void store.start();
  render(<App {...options} store={store} view={view} />, root);
  return {
    show(panel) {
      view.value = panel;
    },
    unmount() {
      store.stop();
      stopTitling();
      document.title = title;
      render(null, root);
    },
  };
}

type AppProps = AppOptions & { store: TabStore; view: Signal<string> };

function App({ store, view, scope, panels = [], header: Header }: AppProps) {
  const inChat = view.value === "chat";
  const asking = store.sessions.value.some(({ asking }) => asking);
  return (
    <div class="app">
      <header class="top">
        <h1>
          <span class="logo">
            <Icon name="prompt" />
          </span>
          cst-ptc
        </h1>
        <div class="row grow">{Header && <Header />}</div>
        <nav class="segments" aria-label="Views">
          {[...VIEWS, ...panels].map(({ id, label }) => (
            <button key={id} type="button" aria-current={id === view.value} onClick={() => (view.value = id)}>
              {label}
              {id === "chat" && asking && !inChat && <span class="dot" role="img" aria-label="Waiting for you" />}
            </button>
          ))}
        </nav>
      </header>
      <Alerts store={store} />
      <main>
        {/* The chat stays mounted, so that it keeps its place and its folds. */}
        <div class="chat" hidden={!inChat}>
          <Chat store={store} />
        </div>
        {view.value === "policy" && (
          <div class="view">
            <Playground backend={store.backend} scope={scope} />
          </div>
        )}
        {panels
          .filter(({ id, staysMounted }) => staysMounted || id === view.value)
          .map(({ id, component: Panel }) => (
            <div key={id} class="view" hidden={id !== view.value}>
              <Panel />
            </div>
          ))}
      </main>
    </div>
  );
}

function Alerts({ store: { outage, alert } }: { store: TabStore }) {
  return (
    <>
      {outage.value && (
        <p class="banner warn" role="alert">
          {printable(outage.value)} This page keeps trying.
        </p>
      )}
      {alert.value && alert.value !== outage.value && (
        <div class="banner bad" role="alert">
          <span>{printable(alert.value)}</span>
          <IconButton icon="close" label="Dismiss" onClick={() => (alert.value = undefined)} />
        </div>
      )}
    </>
  );
}
