// Policies that a team shares: in an installed package, or at an https address. A digest pins what they hold.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PolicyError } from "../policy/policy.ts";

/** A pinned address whose policy is not on this machine yet. Until it is, nothing runs. */
export class NotDownloaded extends PolicyError {
  readonly url: string;
  readonly sha256: string;

  constructor(url: string, sha256: string) {
    super(`The policy ${url} has not been downloaded. Run cst-ptc guard test here once, with the network.`);
    this.url = url;
    this.sha256 = sha256;
  }
}

export function downloadedPolicy(data: string, sha256: string): string {
  return join(data, "policies", `${sha256}.yaml`);
}

/** The file that `NAME` or `NAME/FILE` means in the nearest node_modules above `folder`. A package's own is policy.yaml. */
export function packagedPolicy(specifier: string, folder: string): string | undefined {
  const parts = specifier.split("/");
  const name = parts.splice(0, specifier.startsWith("@") ? 2 : 1).join("/");
  const root = join(folder, "node_modules", name);
  if (!existsSync(root)) return dirname(folder) === folder ? undefined : packagedPolicy(specifier, dirname(folder));
  const files = parts.length > 0 ? [parts.join("/")] : ["policy.yaml", "policy.yml", "policy.json"];
  return files.map((file) => join(root, file)).find((path) => existsSync(path));
}
