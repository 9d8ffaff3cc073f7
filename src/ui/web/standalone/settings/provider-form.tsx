import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { DEFAULT_PROVIDER } from "#model/providers/presets.ts";
import { WIRES } from "#model/providers/provider.ts";
import { Checkbox, SettingsForm } from "./form.tsx";
import {
  BUILT_IN,
  forgetKey,
  type Offer,
  type ProviderForm,
  providerFrom,
  providersAreUnreadable,
  relayedProviders,
  savedProviders,
  saveProvider,
} from "./providers.ts";

const UNREADABLE = "The stored providers are damaged, or from a newer version of the app. Saving replaces them.";
const BLANK: ProviderForm = {
  provider: "",
  base: "",
  model: "",
  wire: "chat",
  key: "",
  remembered: false,
  useRelay: false,
  contextWindow: "",
};

function formFor(name: string, offers: readonly Offer[]): ProviderForm {
  const saved = savedProviders().find(({ provider }) => provider === name);
  if (saved) return { ...saved, contextWindow: String(saved.contextWindow ?? "") };
  const offer = offers.find((each) => each.name === name);
  return offer ? { ...BLANK, provider: name, base: offer.base, wire: offer.wire, model: offer.model ?? "" } : BLANK;
}

export function ProviderSettingsForm() {
  const relayed = useSignal<Offer[] | undefined>(undefined);
  const offers = relayed.value ?? BUILT_IN;
  /** Empty for a new provider of the user's own. */
  const chosen = useSignal(savedProviders()[0]?.provider ?? DEFAULT_PROVIDER);
  const form = useSignal(formFor(chosen.value, offers));
  const touched = useRef(false);
  useEffect(() => {
    void relayedProviders().then((listed) => {
      relayed.value = listed;
      // settings.json may give a built-in provider another base.
      if (listed && !touched.current) form.value = formFor(chosen.value, listed);
    });
  }, []);

  const change = (fields: Partial<ProviderForm>): void => {
    touched.current = true;
    form.value = { ...form.value, ...fields };
  };
  const choose = (name: string): void => {
    chosen.value = name;
    form.value = formFor(name, offers);
  };
  const save = (): void => {
    const provider = providerFrom(form.value, relayed.value);
    saveProvider(provider);
    choose(provider.provider);
  };
  const forget = (): void => {
    forgetKey(formFor(chosen.value, offers).base);
    choose(chosen.value);
  };
  const field = (label: string, name: "provider" | "base" | "model" | "key" | "contextWindow", placeholder = "") => (
    <label class="labelled">
      <span>{label}</span>
      <input
        class="field"
        {...(name === "key" ? { type: "password" } : { type: "text" })}
        value={form.value[name]}
        placeholder={placeholder}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => change({ [name]: event.currentTarget.value })}
      />
    </label>
  );
  const names = new Set([...offers.map(({ name }) => name), ...savedProviders().map(({ provider }) => provider)]);
  const relayHint = relayed.value
    ? "For a provider that refuses calls from a browser."
    : "This host shows no relay. cst-ptc app serves the app with one.";

  return (
    <SettingsForm title="Provider" problem={providersAreUnreadable() ? UNREADABLE : undefined} save={save}>
      <p class="muted">The agent runs in this browser, and needs a model to call. Save one here, then go to Chat.</p>
      <div class="field-grid">
        <label class="labelled">
          <span>Provider</span>
          <select class="field" value={chosen.value} onChange={(event) => choose(event.currentTarget.value)}>
            {[...names].map((name) => (
              <option key={name}>{name}</option>
            ))}
            <option value="">Your own…</option>
          </select>
        </label>
        {chosen.value === "" && field("Name", "provider", "my-server")}
        {field("Model", "model")}
        {field("Base URL", "base", "https://api.example.com/v1")}
        <label class="labelled">
          <span>Wire</span>
          <select
            class="field"
            value={form.value.wire}
            onChange={(event) => change({ wire: WIRES[event.currentTarget.selectedIndex] })}
          >
            {WIRES.map((wire) => (
              <option key={wire}>{wire}</option>
            ))}
          </select>
        </label>
        {field("API key", "key")}
        {field("Context window", "contextWindow", "In tokens; optional")}
      </div>
      <Checkbox
        label="Remember the key"
        hint="It then stays in this browser, unencrypted. Otherwise it goes with this tab."
        checked={form.value.remembered}
        change={(remembered) => change({ remembered })}
      />
      <Checkbox
        label="Send requests through the relay"
        hint={relayHint}
        checked={form.value.useRelay}
        change={(useRelay) => change({ useRelay })}
      />
      {formFor(chosen.value, offers).key && (
        <div>
          <button type="button" class="button" onClick={forget}>
            Forget the key
          </button>
        </div>
      )}
    </SettingsForm>
  );
}
