// Bundles the served web page into a module, so that the executable holds it.
import { bundlePage } from "../bundle-page.ts";
import { emit } from "./emit.ts";

const files = await bundlePage("src/ui/web/served/main.tsx");
const embedded = await Promise.all(
  files.map(async ({ name, type, content }) => ({ name, type, text: await content.text() })),
);

emit(
  "src/ui/http/generated/page.ts",
  `export const PAGE_FILES: readonly { name: string; type: string; text: string }[] = ${JSON.stringify(embedded)};`,
);
