// The `tools` object that the declarations describe. This file is bundled into the guest, and runs there.

export type Binding = (args?: unknown) => Promise<unknown>;

/** Looked up by `await` and `JSON.stringify` on any object. */
const PROBES = ["then", "toJSON"];

/** The same for `read_file` and `readFile`. */
export function looseName(name: string): string {
  return name.replace(/[_-]/g, "").toLowerCase();
}

/** One function for each name, also in camelCase. Calling any other name throws an error with the text of `explain`. */
export function bindTools(
  names: readonly string[],
  bindingOf: (tool: string) => Binding,
  explain: (name: string) => string,
): Record<string, Binding> {
  const tools: Record<string, Binding> = {};
  const otherNames = new Proxy(
    {},
    {
      get(plain, name) {
        if (typeof name === "symbol" || name in plain || PROBES.includes(name)) return Reflect.get(plain, name);
        const [meant, rival] = names.filter((real) => looseName(real) === looseName(name));
        if (meant !== undefined && rival === undefined) return tools[meant];
        return () => {
          throw new TypeError(explain(name));
        };
      },
    },
  );
  for (const name of names) tools[name] = bindingOf(name);
  // As the prototype, so that a real tool's lookup never passes through the proxy.
  return Object.setPrototypeOf(tools, otherNames);
}
