import type { ServerHost } from "./server-pool.ts";
import type { CodeSymbols, LanguageServers } from "./services.ts";

/** Loads the language server client only when a tool asks for it. */
export function lazyLanguageServers(host: ServerHost): LanguageServers {
  let loaded: CodeSymbols | undefined;
  return {
    get running() {
      return loaded?.running ?? false;
    },
    async load() {
      const { Symbols } = await import("./symbols.ts");
      loaded ??= new Symbols(host);
      return loaded;
    },
    close: () => loaded?.close(),
  };
}
