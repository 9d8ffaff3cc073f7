import { effect, type Signal, signal } from "@preact/signals";
import { render } from "preact";
import { printable } from "../text/printable.ts";
import { Chat } from "./chat/chat.tsx";
import type { AppOptions, MountedApp } from "./options.ts";
import { Icon, IconButton } from "./parts/icon.tsx";
import { Playground } from "./policy/playground.tsx";
import { Desk } from "./state/desk.ts";
import "./styles/page.css";

export type { AppOptions, MountedApp, Panel } from "./options.ts";

const VIEWS = [
  { id: "chat", label: "Chat" },
  { id: "policy", label: "Policy" },
];

export function mountApp(root: HTMLElement, options: AppOptions): MountedApp {
  const desk = new Desk(options.backend, options.scope);
  const view = signal("chat");
  const { title } = document;
  const stopTitling = effect(() => {
    document.title = desk.sessions.value.some(({ asking }) => asking) ? `● Waiting for you · ${title}` : title;
  });
  void desk.start();
  render(<App {...options} desk={desk} view={view} />, root);
  return {
    show(panel) {
      view.value = panel;
    },
    unmount() {
      desk.stop();
      stopTitling();
      document.title = title;
      render(null, root);
    },
  };
}

function App({ desk, view, scope, panels = [], header: Header }: AppOptions & { desk: Desk; view: Signal<string> }) {
  const inChat = view.value === "chat";
  const asking = desk.sessions.value.some(({ asking }) => asking);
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
      <Alerts desk={desk} />
      <main>
        {/* The chat stays mounted, so that it keeps its place and its folds. */}
        <div class="chat" hidden={!inChat}>
          <Chat desk={desk} />
        </div>
        {view.value === "policy" && (
          <div class="view">
            <Playground backend={desk.backend} scope={scope} />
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

function Alerts({ desk: { outage, alert } }: { desk: Desk }) {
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
