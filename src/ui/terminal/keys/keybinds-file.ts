// The user's keybinds.json. Whatever is wrong in it is skipped and reported, and the rest holds.
import { join } from "node:path";
import type { KeyId } from "@earendil-works/pi-tui";
import { readStored } from "#config/stored.ts";
import { messageOf } from "#guards/errors.ts";
import { nearest } from "#guards/nearest.ts";
import type { Look } from "../look.ts";
import { ACTIONS, type Action, EDITING_ACTIONS, isIn, LEADER, namesOf } from "./actions.ts";
import { type Chord, parseChord, sameChord, typesText } from "./chord.ts";

export interface Keybinds {
  leader: KeyId | undefined;
  chosen: Map<Action, Chord[]>;
  faults: string[];
}

export function readKeybinds(config: string, look: Look): Keybinds {
  const keybinds: Keybinds = { leader: LEADER, chosen: new Map(), faults: [] };
  try {
    const entries = Object.entries(readStored(join(config, "keybinds.json")));
    const named = entries.map(([name, value]) => ({ name: plainName(name), value }));
    // The leader comes first, since no other entry may take its key.
    named.sort((one, other) => Number(other.name === "leader") - Number(one.name === "leader"));
    for (const { name, value } of named) {
      if (name === "version" || name === "$schema") continue;
      try {
        takeEntry(keybinds, name, value, look);
      } catch (error) {
        const skipped = look.say({ en: `"${name}" is skipped.`, zh: `已跳过 "${name}"。` });
        keybinds.faults.push(`keybinds.json: ${skipped} ${messageOf(error)}`);
      }
    }
  } catch (error) {
    keybinds.faults.push(messageOf(error));
  }
  return keybinds;
}

function plainName(written: string): string {
  const words = written.trim().replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, "_");
  return words.toLowerCase();
}

function takeEntry(keybinds: Keybinds, name: string, value: unknown, look: Look): void {
  if (name === "leader") {
    const [chord, another] = chordsOf(value, look);
    if (another || chord?.afterLeader) {
      throw new Error(look.say({ en: 'Give one key, like "ctrl+x".', zh: '请给出一个按键，如 "ctrl+x"。' }));
    }
    keybinds.leader = chord?.key;
    return;
  }
  if (!isIn(ACTIONS, name)) {
    const meant = nearest(name, namesOf(ACTIONS));
    if (meant) throw new Error(look.say({ en: `Did you mean "${meant}"?`, zh: `是否想写 "${meant}"？` }));
    throw new Error(look.say({ en: "There is no such action; /keys lists them.", zh: "没有这个动作，见 /keys。" }));
  }
  const chords = chordsOf(value, look);
  if (isIn(EDITING_ACTIONS, name) && chords.some(({ afterLeader }) => afterLeader)) {
    throw new Error(look.say({ en: "An editing key cannot follow the leader.", zh: "编辑键不能跟在 leader 之后。" }));
  }
  const holder = chords.map((chord) => holderOf(chord, keybinds)).find((held) => held && held !== name);
  if (holder) throw new Error(look.say({ en: `"${holder}" has that key.`, zh: `该按键已属于 "${holder}"。` }));
  keybinds.chosen.set(name, chords);
}

function holderOf(chord: Chord, { leader, chosen }: Keybinds): string | undefined {
  if (!chord.afterLeader && chord.key === leader) return "leader";
  return [...chosen].find(([, chords]) => chords.some((held) => sameChord(held, chord)))?.[0];
}

function chordsOf(value: unknown, look: Look): Chord[] {
  const list: unknown[] = Array.isArray(value) ? value : [value];
  const written = list.flatMap((item) => (typeof item === "string" ? item.split(/(?<=\w)\s*,(?=.)/) : [item]));
  return written.filter((item) => !unbinds(item)).map((item) => chordOf(item, look));
}

function unbinds(item: unknown): boolean {
  return item === null || item === false || (typeof item === "string" && /^\s*none\s*$/i.test(item));
}

function chordOf(item: unknown, look: Look): Chord {
  const chord = typeof item === "string" ? parseChord(item) : undefined;
  if (chord && !typesText(chord)) return chord;
  const shown = JSON.stringify(item).slice(0, 40);
  const forms = '"ctrl+g", "f2", "<leader> n", "none"';
  throw new Error(
    look.say({
      en: `${shown} cannot be bound. Write a key like ${forms}.`,
      zh: `无法绑定 ${shown}。写法如 ${forms}。`,
    }),
  );
}
