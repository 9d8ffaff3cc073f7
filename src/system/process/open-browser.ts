import { homedir } from "node:os";
import { commandEnvironment, type Environment } from "./environment.ts";
import { system32 } from "./platform.ts";

/** Opens a page with `BROWSER` or the system's opener. That may fail unseen, so the caller also shows the address. */
export function openBrowser(page: URL, env: Environment): void {
  const openers: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: ["open"],
    win32: [system32("rundll32.exe", env), "url.dll,FileProtocolHandler"],
  };
  const opener = env.BROWSER ? [env.BROWSER] : (openers[process.platform] ?? ["xdg-open"]);
  try {
    const options = { env: commandEnvironment(env, []), cwd: homedir(), detached: true };
    Bun.spawn([...opener, page.href], { ...options, stdio: ["ignore", "ignore", "ignore"] }).unref();
  } catch {
    // There is no opener here.
  }
}
