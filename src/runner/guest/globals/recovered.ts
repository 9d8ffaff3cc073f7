import type { Runtime } from "../port.ts";

const { parse } = JSON;

/** The results of failed programs' calls, by the numbers that the model was told. */
export default function install({ settings }: Runtime): void {
  const results: unknown[] = [];
  for (const [index, value] of parse(settings.recovered ?? "[]")) results[index] = value;
  const recovered = new Proxy(results, {
    get(target, key) {
      if (typeof key === "string" && /^\d+$/.test(key) && !(key in target))
        throw new Error(`recovered[${key}] is not held, or not any more. Make that call again.`);
      return Reflect.get(target, key);
    },
  });
  Object.assign(globalThis, { recovered });
}
