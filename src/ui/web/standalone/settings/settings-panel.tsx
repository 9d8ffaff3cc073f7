import { useSignal } from "@preact/signals";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { version } from "#package.json";
import type { Engine } from "#platform/browser/engine.ts";
import { Checkbox, SettingsForm } from "./form.tsx";
import { DEFAULT_GUARDS, storedGuards, UNREADABLE_GUARDS } from "./guards.ts";
import { ProviderSettingsForm } from "./provider-form.tsx";

const EXAMPLE = `rules:
  - id: keep-the-licence
    decision: deny
    paths: [LICENSE]
    access: write
    reason: The licence is not to change.`;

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

function GuardSettingsForm({ engine, workspaceId }: { engine: Engine; workspaceId: string }) {
  const stored = storedGuards(workspaceId);
  const { value = DEFAULT_GUARDS, unreadable } = stored.read();
  const presets = useSignal(value.presets);
  const policy = useSignal(value.policy);
  const save = (): void => {
    const settings = { presets: presets.value, policy: policy.value };
    const problem = engine.checkGuards(settings);
    if (problem) throw new Error(problem);
    stored.write(settings);
  };
  const toggle = (name: string, checked: boolean): void => {
    presets.value = checked ? [...presets.value, name] : presets.value.filter((other) => other !== name);
  };
  return (
    <SettingsForm title="Guards of this workspace" problem={unreadable && UNREADABLE_GUARDS} save={save}>
      <p class="muted">Presets add up. With none, standard applies.</p>
      <div class="field-grid">
        {[...new Set([...BUILTIN_PRESETS.keys(), ...value.presets])].map((name) => (
          <Checkbox
            key={name}
            label={name}
            hint={BUILTIN_PRESETS.get(name)?.title?.en}
            checked={presets.value.includes(name)}
            change={(checked) => toggle(name, checked)}
          />
        ))}
      </div>
      <label class="labelled">
        <span>Your policy, in YAML</span>
        <textarea
          class="field mono"
          rows={8}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          placeholder={EXAMPLE}
          value={policy.value}
          onInput={(event) => {
            policy.value = event.currentTarget.value;
          }}
        />
      </label>
    </SettingsForm>
  );
}
