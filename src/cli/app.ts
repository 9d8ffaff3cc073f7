import { chooseNumber } from "#config/choice.ts";
import { readSettings } from "#config/settings.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { codeOf } from "#guards/errors.ts";
import { transport } from "#platform/local/model-fetch.ts";
import { printable } from "#text/printable.ts";
import { embeddedApp, writeAppTo } from "#ui/http/app/app-files.ts";
import { answer } from "#ui/http/app/app-server.ts";
import type { RelayOptions } from "#ui/http/app/relay.ts";
import type { Invocation } from "./invocation.ts";
import { EXIT, interruption, stderr, stdout } from "./process.ts";

/** Fixed, since the browser keeps workspaces by address. */
const PORT = 7343;

export async function app({ flags, words, env }: Invocation): Promise<number> {
  if (words.length > 0) throw new ConfigError(`app takes no "${words[0]}". To write its files, use --out DIR.`);
  const files = embeddedApp();
  if (flags.out !== undefined) {
    if (!flags.out.trim()) throw new ConfigError("--out is empty. Give a folder.");
    writeAppTo(flags.out, files, flags.force ?? false);
    stdout(`Wrote ${files.size} files to ${printable(flags.out)}. Serve them over HTTPS, or on localhost.\n`);
    return EXIT.ok;
  }
  const relay: RelayOptions = {
    providers: readSettings(findFolders(".", env).config).providers,
    fetchFor: (provider) => transport(provider, env),
  };
  const port = chooseNumber({ "--port": flags.port }, { least: 0, most: 65_535 }) ?? PORT;
  const stopped = interruption();
  const server = listen(port, (request) => answer(request, files, relay));
  stdout(`${server.url}\n`);
  stderr(
    "Open that address in a browser. Workspaces are kept there, for this very address. Ctrl+C stops the server.\n",
  );
  await new Promise((resolve) => stopped.addEventListener("abort", resolve));
  await server.stop(true);
  return EXIT.ok;
}

function listen(port: number, fetch: (request: Request) => Promise<Response>) {
  try {
    // No idle timeout: a model may think for minutes without sending a byte.
    return Bun.serve({ hostname: "127.0.0.1", port, idleTimeout: 0, development: false, reusePort: false, fetch });
  } catch (error) {
    const cause = { EADDRINUSE: "is in use", EACCES: "is not yours to use" }[codeOf(error)];
    throw cause ? new ConfigError(`Port ${port} ${cause}. Give another with --port.`) : error;
  }
}
