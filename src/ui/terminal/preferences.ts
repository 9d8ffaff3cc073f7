// The terminal's settings.
import { findSetting, givenSetting, settingsFile, unknownSettings } from "#config/settings.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Language, Look, Words } from "./look.ts";

export interface Preferences {
  language?: Language;
  background?: Look["background"];
  notify: "bell" | "desktop" | "both" | "off";
  mouse: boolean;
  /** A wrong value is skipped, since it is no reason not to start. */
  faults: Words[];
}

export function readPreferences(config: string, env: Environment): Preferences {
  const places = { env, file: settingsFile(config) };
  // These went to stderr too, but the full screen covers that.
  const faults: Words[] = unknownSettings(config).map((notice) => ({ en: notice, zh: notice }));
  function isUsable(name: "language" | "background" | "notify" | "mouse"): boolean {
    const found = findSetting(name, places);
    if (!found || /^auto$/i.test(found.text)) return false;
    const { from, text, kind } = found;
    if (kind.read(text) !== undefined) return true;
    faults.push({
      en: `${from} cannot be "${text}". Use ${kind.wanted}.`,
      zh: `${from} 不能是 "${text}"。可选：${kind.wanted.replace("one of ", "")}。`,
    });
    return false;
  }
  return {
    language: isUsable("language") ? givenSetting("language", places) : undefined,
    background: isUsable("background") ? givenSetting("background", places) : undefined,
    notify: (isUsable("notify") && givenSetting("notify", places)) || "bell",
    mouse: !isUsable("mouse") || givenSetting("mouse", places) === true,
    faults,
  };
}
