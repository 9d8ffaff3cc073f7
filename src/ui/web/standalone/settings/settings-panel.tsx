import { version } from "#package.json";
import type { Engine } from "#platform/browser/engine.ts";
import { GuardSettingsForm } from "./guard-form.tsx";
import { ProviderSettingsForm } from "./provider-form.tsx";

export function SettingsPanel({ engine, workspaceId }: { engine: Engine; workspaceId: string }) {
  return (
    <div class="panel">
      <ProviderSettingsForm />
      <GuardSettingsForm engine={engine} workspaceId={workspaceId} />
      <p class="muted">
        cst-ptc {version}. Only what a turn sends to your provider leaves this browser.{" "}
        <a href="licences.txt" target="_blank" rel="noopener">
          Licences
        </a>
      </p>
    </div>
  );
}
