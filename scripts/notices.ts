// The licence notices for all that an executable holds.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { version } from "#package.json";
import { componentNotices } from "./components.ts";
import { ROOT } from "./generate/emit.ts";
import { IN_THE_GUEST, licencesOf, mergeLicences, SEPARATOR } from "./licences.ts";

export const NOTICES = "THIRD-PARTY-NOTICES.txt";
const BROWSER_LIST = "licences.txt";

const HEADING = `Third-party notices for cst-ptc ${version}

The executable holds Bun, ripgrep, ast-grep, QuickJS (under @jitl/quickjs-wasmfile-release-sync) and the packages below.
It is built from cst-ptc's sources by one command, so you can make it again with a Bun that you have changed or
relinked: see the manual's page on releases there.`;

/** `inputs` are the executable's. The page and the app are bundled apart, and each carries its own list. */
export async function noticesFor(inputs: readonly string[]): Promise<string> {
  const { PAGE_FILES } = await import("#ui/http/generated/page.ts");
  const page = PAGE_FILES.find(({ name }) => name === BROWSER_LIST)?.text;
  const archive = readFileSync(join(ROOT, "src/ui/http/app/generated/app.zip"));
  const app = unzipSync(archive, { filter: ({ name }) => name === BROWSER_LIST })[BROWSER_LIST];
  if (!page || !app) throw new Error(`The page or the app has no ${BROWSER_LIST}, which the notices are made from.`);
  // ts-morph holds a copy of the compiler, without its licence. The model catalogue is made from the lists in pi-ai.
  const own = licencesOf(inputs, [...IN_THE_GUEST, "typescript", "@vscode/ripgrep", "@earendil-works/pi-ai"]);
  return `${[HEADING, bunNotice(), ...componentNotices(), mergeLicences([own, page, strFromU8(app)])].join(SEPARATOR)}\n`;
}

/** Bun's own account of what it links, and of how to relink it, which it publishes with its types. */
function bunNotice(): string {
  const page = readFileSync(join(ROOT, "node_modules/bun-types/docs/project/license.mdx"), "utf8");
  const text = page.replace(/^---.*?---/s, "").replace(/([ -])\1{3,}/g, "$1");
  return `Bun ${Bun.version}\n\nhttps://github.com/oven-sh/bun\n\n${text.trim()}`;
}
