// Keys as people write them: "Ctrl+X", "pgup", "<leader> n".
import type { KeyId } from "@earendil-works/pi-tui";

export interface Chord {
  key: KeyId;
  afterLeader: boolean;
}

const MODIFIERS = ["ctrl", "alt", "shift", "super"];
const NAMED =
  /^(escape|enter|tab|space|backspace|delete|insert|home|end|pageUp|pageDown|up|down|left|right|f[1-9]|f1[0-2])$/;
const CHARACTER = /^[!#-*,-~]$/;
const SPELLINGS = new Map(
  Object.entries({
    control: "ctrl",
    meta: "alt",
    option: "alt",
    cmd: "super",
    esc: "escape",
    return: "enter",
    del: "delete",
    ins: "insert",
    pgup: "pageUp",
    pageup: "pageUp",
    pgdn: "pageDown",
    pgdown: "pageDown",
    pagedown: "pageDown",
  }),
);
const LABELS = new Map(Object.entries({ escape: "Esc", pageUp: "PgUp", pageDown: "PgDn" }));

/** Undefined when it is no key. */
export function parseChord(written: string): Chord | undefined {
  const text = written.normalize("NFKC").trim().toLowerCase();
  const rest = text.replace(/^<leader>\s*\+?/, "");
  const parts = rest.split(/\+|(?<=\w)-(?=.)/).map((part) => SPELLINGS.get(part.trim()) ?? part.trim());
  const base = parts.pop() ?? "";
  if (!NAMED.test(base) && !CHARACTER.test(base)) return undefined;
  if (!parts.every((part) => MODIFIERS.includes(part))) return undefined;
  const key = [...MODIFIERS.filter((modifier) => parts.includes(modifier)), base].join("+");
  return { key: key as KeyId, afterLeader: rest !== text };
}

/** A key that types a character. If it were bound to an action, that character could not be typed. */
export function typesText({ key, afterLeader }: Chord): boolean {
  return !afterLeader && /^(shift\+)?(.|space)$/.test(key);
}

export function sameChord(one: Chord, other: Chord): boolean {
  return one.key === other.key && one.afterLeader === other.afterLeader;
}

export function keyLabel(key: KeyId): string {
  if (key.length === 1) return key;
  const capitalised = (part: string) => LABELS.get(part) ?? part.charAt(0).toUpperCase() + part.slice(1);
  return key.split("+").map(capitalised).join("+");
}
