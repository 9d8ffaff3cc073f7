import { ConfigError } from "#guards/config/config-error.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import type { ExtensionPlace } from "../place.ts";
import { fillVariables } from "./variables.ts";

const LONGEST_MS = 86_400_000;

/** Reads the fields of one entry, with variables filled in. An error names the key, and quotes no value: it may be secret. */
export class EntryFields {
  readonly #fields: Fields;
  readonly #where: string;
  readonly #place: ExtensionPlace;
  readonly #literal: boolean;

  /** `where` is the file and the keys that lead to the entry. */
  constructor(entry: unknown, where: string, place: ExtensionPlace, literal = false) {
    if (!isFields(entry)) throw new ConfigError(`${where} is not an object. Write its fields between { and }.`);
    this.#fields = entry;
    this.#where = where;
    this.#place = place;
    this.#literal = literal;
  }

  fail(key: string, problem: string): never {
    throw new ConfigError(`${this.#where}.${key} ${problem}`);
  }

  /** Null counts as left out. */
  raw(key: string): unknown {
    return this.#fields[key] ?? undefined;
  }

  warnOfOthers(known: readonly string[]): void {
    for (const key of Object.keys(this.#fields).filter((name) => !known.includes(name)))
      this.#place.warn(`${this.#where}.${key} is not known, so it is ignored. Use one of ${known.join(", ")}.`);
  }

  section(key: string): EntryFields {
    return new EntryFields(this.raw(key) ?? {}, `${this.#where}.${key}`, this.#place, this.#literal);
  }

  flag(key: string): boolean | undefined {
    const value = this.raw(key);
    if (value === undefined || typeof value === "boolean") return value;
    return this.fail(key, "is neither true nor false. Write one of them, without quotes.");
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : this.#filled(value, key);
  }

  list(key: string): string[] | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (!Array.isArray(value)) this.fail(key, 'is not a list. Write it as ["one", "another"].');
    return value.map((item, index) => this.#filled(item, `${key}[${index}]`));
  }

  table(key: string): Record<string, string> {
    const value = this.raw(key) ?? {};
    if (!isFields(value)) this.fail(key, 'is not an object. Write it as {"NAME": "value"}.');
    const given = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(given.map(([name, item]) => [name, this.#filled(item, `${key}.${name}`)]));
  }

  /** In milliseconds. Some hosts write seconds and others milliseconds, and the size tells them apart. */
  duration(key: string): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const ms = Number(text) >= 1000 ? Number(text) : Number(text) * 1000;
    return ms > 0 && ms <= LONGEST_MS ? ms : this.fail(key, "is not a time up to a day. Give seconds, such as 60.");
  }

  #filled(value: unknown, key: string): string {
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    if (typeof value !== "string") this.fail(key, "is not text. Write one value, in quotes.");
    return this.#literal ? value : fillVariables(value, this.#place, (problem) => this.fail(key, problem));
  }
}
