import { z } from "zod";

const VERSION = 1;

export type Lifetime = "browser" | "tab";

/** One value in the browser's storage, read afresh each time since another tab may have changed it. */
export class Stored<Value> {
  readonly #key: string;
  readonly #lifetime: Lifetime;
  readonly #schema: z.ZodType<Value>;

  constructor(name: string, schema: z.ZodType<Value>, lifetime: Lifetime = "browser") {
    this.#key = `cst-ptc.app.${name}`;
    this.#lifetime = lifetime;
    this.#schema = schema;
  }

  /** `unreadable` when it is damaged, or of another version. It then stays as it is until the user saves over it. */
  read(): { value?: Value; unreadable?: true } {
    const text = this.#storage()?.getItem(this.#key);
    if (!text) return {};
    try {
      const { value } = z.object({ version: z.literal(VERSION), value: z.unknown() }).parse(JSON.parse(text));
      return { value: this.#schema.parse(value) };
    } catch {
      return { unreadable: true };
    }
  }

  /** False when the browser's storage is blocked or full. */
  tryWrite(value: Value): boolean {
    try {
      this.#storage()?.setItem(this.#key, JSON.stringify({ version: VERSION, value }));
      return this.#storage() !== undefined;
    } catch {
      return false;
    }
  }

  write(value: Value): void {
    if (this.tryWrite(value)) return;
    throw new Error("The browser would not store this. Allow this site to keep data, or free some of its space.");
  }

  remove(): void {
    this.#storage()?.removeItem(this.#key);
  }

  #storage(): Storage | undefined {
    try {
      return this.#lifetime === "tab" ? sessionStorage : localStorage;
    } catch {
      return undefined;
    }
  }
}
