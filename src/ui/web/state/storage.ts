// What the page keeps between visits. Storage may be full, switched off, or written by another version.

const VERSION = 1;

interface Slot<Value> {
  read(): Value | undefined;
  /** `undefined` removes it. False when the browser refused. */
  write(value: Value | undefined): boolean;
}

/** `parse` gives undefined for what it does not recognise. */
export function slot<Value>(
  name: string,
  parse: (stored: Record<string, unknown>) => Value | undefined,
  area: () => Storage = () => localStorage,
): Slot<Value> {
  const key = `cst-ptc:${name}`;
  return {
    read() {
      try {
        const stored = JSON.parse(area().getItem(key) ?? "null");
        return stored?.version === VERSION ? parse(stored) : undefined;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        if (value === undefined) area().removeItem(key);
        else area().setItem(key, JSON.stringify({ version: VERSION, ...value }));
        return true;
      } catch {
        return false;
      }
    },
  };
}

export interface TabSlot<Value> {
  read(): Value;
  /** False when the browser refused. */
  write(value: Value): boolean;
  /** For when this browser tab may be closing: leaves what it wrote for the next one, unless another tab's is there. */
  handOver(): void;
}

/**
 * A value that each browser tab has for itself, in `sessionStorage`. A new browser tab starts from the copy in
 * `localStorage`, which is the last one written. `parse({})` is the empty value, which replaces no other tab's copy.
 */
export function tabSlot<Value>(name: string, parse: (stored: Record<string, unknown>) => Value): TabSlot<Value> {
  const own = slot(name, parse, () => sessionStorage);
  const shared = slot(name, parse);
  const same = (one: Value | undefined, other: Value | undefined) => JSON.stringify(one) === JSON.stringify(other);
  let written: Value | undefined;
  return {
    read() {
      const value = own.read() ?? shared.read() ?? parse({});
      own.write(value);
      return value;
    },
    write(value) {
      const parsed = parse({ ...(value as object) });
      if (same(parsed, own.read())) return true;
      written = same(parsed, parse({})) ? undefined : value;
      const isShared = written || same(shared.read(), own.read()) ? shared.write(written) : true;
      return own.write(value) && isShared;
    },
    handOver() {
      if (written && !shared.read()) shared.write(written);
    },
  };
}

/** Removes the tabs and drafts that were stored under a scope. */
export function forgetScope(scope: string): void {
  try {
    for (const area of [localStorage, sessionStorage]) {
      for (const key of Object.keys(area)) if (key.startsWith(`cst-ptc:${scope}:`)) area.removeItem(key);
    }
  } catch {
    // Storage that is switched off holds nothing.
  }
}

export function textOr(value: unknown, otherwise: string): string {
  return typeof value === "string" ? value : otherwise;
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? [...new Set(value.filter((item) => typeof item === "string"))] : [];
}
