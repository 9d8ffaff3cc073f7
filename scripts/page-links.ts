// The tables in src/ link to a page of the manual by its file name alone, so that they need not know its folder.
import { join, posix } from "node:path";

const PAGES = [...new Bun.Glob("**/*.md").scanSync(join(import.meta.dir, "../docs"))].map((path) =>
  path.replaceAll("\\", "/"),
);

/** Makes each such link in `markdown` lead to its page from `folder`, a folder of docs/. */
export function withPageLinks(folder: string, markdown: string): string {
  return markdown.replace(/(?<=\]\()[a-z-]+\.md/g, (name) => {
    const page = PAGES.find((path) => posix.basename(path) === name);
    if (!page) throw new Error(`A link names ${name}, but docs/ has no such page`);
    return posix.relative(folder, page);
  });
}
