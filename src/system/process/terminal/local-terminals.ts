import type { Launcher } from "../launcher.ts";
import type { Terminal, TerminalStart, Terminals } from "../terminals.ts";
import type { LocalTerminal } from "./local-terminal.ts";

const MOST_RUNNING = 8;
/** Sessions that ended unseen keep their last output for a read, but not without limit. */
const MOST_KEPT = 32;

export interface TerminalSettings {
  launcher: Launcher;
  timeoutSeconds: number;
}

export class LocalTerminals implements Terminals {
  readonly #settings: TerminalSettings;
  readonly #terminals = new Map<string, LocalTerminal>();
  #opened = 0;

  constructor(settings: TerminalSettings) {
    this.#settings = settings;
  }

  async open(start: TerminalStart): Promise<Terminal> {
    const { launcher, timeoutSeconds } = this.#settings;
    const { LocalTerminal } = await import("./local-terminal.ts");
    const { child } = await launcher.start(start, true, (launch) => {
      this.#makeRoom();
      const id = `t${++this.#opened}`;
      const terminal = new LocalTerminal({
        id,
        start,
        launch,
        timeoutSeconds,
        onDone: () => this.#terminals.delete(id),
      });
      this.#terminals.set(id, terminal);
      return terminal;
    });
    return child;
  }

  get(id: string): Terminal {
    const terminal = this.#terminals.get(id);
    if (terminal) return terminal;
    const cure = this.list().length > 0 ? `Running: ${this.#runningIds()}.` : "Start one with exec and a command.";
    throw new Error(`There is no terminal session ${JSON.stringify(id)}: it has ended, or never was. ${cure}`);
  }

  list(): Terminal[] {
    return [...this.#terminals.values()].filter((terminal) => terminal.running);
  }

  close(): void {
    for (const terminal of this.#terminals.values()) terminal.kill();
    this.#terminals.clear();
  }

  #makeRoom(): void {
    if (this.list().length >= MOST_RUNNING) {
      throw new Error(`At most ${MOST_RUNNING} terminal sessions run at once. Close one of ${this.#runningIds()}.`);
    }
    const oldestEnded = [...this.#terminals.values()].find((terminal) => !terminal.running);
    if (oldestEnded && this.#terminals.size >= MOST_KEPT) this.#terminals.delete(oldestEnded.id);
  }

  #runningIds(): string {
    return this.list()
      .map(({ id }) => id)
      .join(", ");
  }
}
