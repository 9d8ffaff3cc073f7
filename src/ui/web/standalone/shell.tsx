// Puts the page, the workspaces and the shell's own panels together.
import { signal } from "@preact/signals";
import { render } from "preact";
import type { Engine } from "#platform/browser/engine.ts";
import { type MountedApp, mountApp } from "../app.tsx";
import { FilesPanel } from "./files/files-panel.tsx";
import { Messages, Overlay } from "./messages.tsx";
import { keepOffline } from "./offline/updates.ts";
import { lacksKey, savedProviders } from "./settings/providers.ts";
import { SettingsPanel } from "./settings/settings-panel.tsx";
import { SwitcherButton, SwitcherDialog } from "./switcher.tsx";
import { type Current, Workspaces } from "./workspaces.ts";
import "./shell.css";

export async function startShell(root: HTMLElement, engine: Engine): Promise<void> {
  const messages = new Messages();
  const workspaces = new Workspaces(engine, messages);
  const switching = signal(false);
  const showSwitcher = (shown: boolean) => (): void => {
    switching.value = shown;
  };

  const mount = ({ id, backend, store }: Current): MountedApp =>
    mountApp(root, {
      backend,
      scope: id,
      header: () => <SwitcherButton workspaces={workspaces} open={showSwitcher(true)} />,
      panels: [
        {
          id: "files",
          label: "Files",
          component: () => <FilesPanel store={store} workspaceName={workspaces.nameOf(id)} />,
        },
        {
          id: "settings",
          label: "Settings",
          staysMounted: true,
          component: () => <SettingsPanel engine={engine} workspaceId={id} />,
        },
      ],
    });

  // Outside the page, which is mounted afresh for each workspace.
  const Above = () => (
    <>
      {switching.value && <SwitcherDialog workspaces={workspaces} close={showSwitcher(false)} />}
      <Overlay messages={messages} />
    </>
  );
  render(<Above />, document.body.appendChild(document.createElement("div")));
  addEventListener("beforeunload", (event) => workspaces.wouldLoseWork && event.preventDefault());
  void keepOffline(messages, () => workspaces.mayStopTurns());

  await workspaces.restore();
  let app: MountedApp | undefined;
  workspaces.current.subscribe((current) => {
    app?.unmount();
    app = current && mount(current);
  });
  const [provider] = savedProviders();
  if (!provider || lacksKey(provider)) app?.show("settings");
}
