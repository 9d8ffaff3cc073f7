const HIDDEN = "[key hidden]";
/** Anything shorter is a stand-in for a server that wants no key, and may well be an ordinary word. */
const SHORTEST_KEY = 8;

/** `value` with the keys taken out of every text in it. It is the same object when it holds none. */
export function conceal<Value>(value: Value, keys: readonly string[]): Value {
  const held = keys.filter((key) => key.length >= SHORTEST_KEY && holds(value, key));
  return held.sort((a, b) => b.length - a.length).reduce((rest, key) => without(rest, key) as Value, value);
}

function holds(value: unknown, key: string): boolean {
  if (typeof value === "string") return value.includes(key);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holds(item, key));
  // Every call's entry passes through here, and Object.entries would be most of its cost.
  for (const name in value) if (name.includes(key) || holds(value[name as keyof typeof value], key)) return true;
  return false;
}

function without(value: unknown, key: string): unknown {
  if (typeof value === "string") return value.replaceAll(key, HIDDEN);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => without(item, key));
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [without(name, key), without(part, key)]));
}
