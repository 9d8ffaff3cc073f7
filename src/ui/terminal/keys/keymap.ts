// Which keys do what: the defaults, with the user's choices over them.
import {
  type KeybindingsConfig,
  KeybindingsManager,
  type KeyId,
  matchesKey,
  TUI_KEYBINDINGS,
} from "@earendil-works/pi-tui";
import { ACTIONS, type Action, EDITING_ACTIONS, namesOf } from "./actions.ts";
import { type Chord, keyLabel, parseChord, sameChord } from "./chord.ts";
import type { Keybinds } from "./keybinds-file.ts";

export class Keymap {
  readonly leader: KeyId | undefined;
  readonly faults: string[];
  readonly #chords = new Map<Action, Chord[]>();

  constructor({ leader, chosen, faults }: Keybinds) {
    this.leader = leader;
    this.faults = faults;
    const taken = [...chosen.values()].flat();
    if (leader) taken.push({ key: leader, afterLeader: false });
    const isFree = (chord: Chord) => !taken.some((other) => sameChord(chord, other));
    for (const action of namesOf(ACTIONS)) {
      const chords = chosen.get(action) ?? ACTIONS[action].keys.flatMap((key) => parseChord(key) ?? []).filter(isFree);
      this.#chords.set(action, leader ? chords : chords.filter(({ afterLeader }) => !afterLeader));
    }
  }

  isLeader(input: string): boolean {
    return this.leader !== undefined && matchesKey(input, this.leader);
  }

  actionFor(input: string, afterLeader: boolean): Action | undefined {
    const fits = (chord: Chord) => chord.afterLeader === afterLeader && matchesKey(input, chord.key);
    return [...this.#chords].find(([, chords]) => chords.some(fits))?.[0];
  }

  /** Its keys as they are shown, such as "Ctrl+X n". */
  labels(action: Action): string[] {
    const lead = this.leader ? `${keyLabel(this.leader)} ` : "";
    return (this.#chords.get(action) ?? []).map(({ key, afterLeader }) => (afterLeader ? lead : "") + keyLabel(key));
  }

  /** The keys that can follow the leader. */
  followers(): { key: string; action: Action }[] {
    return [...this.#chords].flatMap(([action, chords]) =>
      chords.filter(({ afterLeader }) => afterLeader).map(({ key }) => ({ key: keyLabel(key), action })),
    );
  }

  /** For the library: our editing keys, and none of its own that would take a key before we see it. */
  libraryBindings(): KeybindingsManager {
    const config: KeybindingsConfig = {};
    for (const id of namesOf(TUI_KEYBINDINGS)) {
      if (/^tui\.(altScreen|editor)\./.test(id)) config[id] = [];
    }
    for (const action of namesOf(EDITING_ACTIONS)) {
      config[EDITING_ACTIONS[action].id] = this.#chords.get(action)?.map(({ key }) => key);
    }
    return new KeybindingsManager(TUI_KEYBINDINGS, config);
  }
}
