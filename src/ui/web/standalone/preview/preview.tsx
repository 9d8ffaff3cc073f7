// Two frames. The outer, preview.html, is empty and of this origin: the service worker can serve it, which it cannot do
// for a sandboxed frame. The inner holds the page: it has no origin, and inherits the outer's policy of no network.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { messageOf } from "#guards/errors.ts";
import { firstNames } from "#text/lists.ts";
import type { FileStore } from "../files/file-store.ts";
import { Assets } from "./assets.ts";
import { snapshot } from "./snapshot.ts";

const MOST_NAMED = 3;

type OuterWindow = Window & typeof globalThis;

interface Props {
  store: FileStore;
  path: string;
  draft?: string;
}

export function Preview({ store, path, draft }: Props) {
  const outer = useSignal<OuterWindow | undefined>(undefined);
  const html = useSignal<string | undefined>(undefined);
  /** The exact document whose scripts the user confirmed. */
  const trusted = useSignal<string | undefined>(undefined);
  const note = useSignal("");
  const scripts = html.value !== undefined && trusted.value === html.value;

  useEffect(() => {
    if (!outer.value) return;
    let current = true;
    const show = (shown: { html?: string; note: string }): void => {
      if (!current) return;
      html.value = shown.html;
      note.value = shown.note;
    };
    compose(outer.value, { store, path, draft }).then(show, (error) => show({ note: messageOf(error) }));
    return () => {
      current = false;
    };
  }, [outer.value, store, store.revision.value, path, draft]);

  useEffect(() => {
    if (!outer.value || html.value === undefined) return;
    const frame = outer.value.document.createElement("iframe");
    frame.title = path;
    frame.setAttribute("sandbox", scripts ? "allow-scripts" : "");
    frame.srcdoc = html.value;
    outer.value.document.body.append(frame);
    return () => frame.remove();
  }, [outer.value, html.value, scripts, path]);

  const toggleScripts = async (): Promise<void> => {
    const shown = html.value;
    const text = "They cannot reach the app, its storage or your key. Still, run only code that you trust.";
    const confirmed =
      !scripts && (await store.messages.ask({ title: "Run this page's scripts?", text, choices: ["Run them"] }));
    trusted.value = confirmed ? shown : undefined;
  };
  const loaded = ({ currentTarget }: { currentTarget: HTMLIFrameElement }): void => {
    // Without its policy, as when a host answers with an error page, it must not hold anything.
    if (currentTarget.contentDocument?.body?.id === "preview") outer.value = currentTarget.contentWindow as OuterWindow;
    else
      note.value = "The preview's frame did not load. Check that the host serves preview.html, and lets it be framed.";
  };
  return (
    <>
      <div class="row">
        <span class="muted grow">A snapshot with no network. Scripts are {scripts ? "on" : "off"}.</span>
        <button type="button" class="button" disabled={html.value === undefined} onClick={toggleScripts}>
          {scripts ? "Stop scripts" : "Run scripts"}
        </button>
      </div>
      {note.value && <p class="notice warn">{note.value}</p>}
      <iframe class="file-preview" title="Preview" src="preview.html" onLoad={loaded} />
    </>
  );
}

async function compose(outer: OuterWindow, { store, path, draft }: Props): Promise<{ html: string; note: string }> {
  const assets = new Assets(store.files);
  // The outer frame's parser, since under the app's own policy every inline style would count as a violation.
  const page = new outer.DOMParser().parseFromString(draft ?? (await assets.text(path)), "text/html");
  const html = await snapshot(page, path, assets);
  const named = [...assets.missing].map((name) => name.slice(0, 100));
  const note = `Not in the workspace, so not shown: ${firstNames(named, MOST_NAMED)}.`;
  return { html, note: named.length > 0 ? note : "" };
}
