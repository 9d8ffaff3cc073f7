// Bundles an entry of src/ui/web for browsers.
import { basename, join } from "node:path";
import { ROOT } from "./generate/emit.ts";
import { licencesOf } from "./licences.ts";

/** The product has one icon. It lies where the package ships it. */
const ICON = join(ROOT, "guards/hosts/dsh-bundle/icon.svg");

export interface PageFile {
  /** A bare file name. */
  name: string;
  type: string;
  content: Blob;
}

export interface PageBuild {
  /** More for the document's head. */
  head?: string;
  bundler?: Partial<Bun.BuildConfig>;
  /** What went into the other bundles that it loads, whose licences are listed too. */
  otherInputs?: readonly string[];
}

/** `index.html`, the files that it loads by relative addresses, and licences. `entry` is relative to the repository. */
export async function bundlePage(
  entry: string,
  { head = "", bundler, otherInputs = [] }: PageBuild = {},
): Promise<PageFile[]> {
  const { outputs, metafile } = await Bun.build({
    entrypoints: [join(ROOT, entry)],
    target: "browser",
    minify: true,
    metafile: true,
    naming: { entry: "page-[hash].[ext]", chunk: "part-[hash].[ext]", asset: "[name]-[hash].[ext]" },
    jsx: { runtime: "automatic", importSource: "preact", development: false },
    ...bundler,
  });
  const files = outputs.map((output) => ({ name: basename(output.path), type: output.type, content: output }));
  const named = (pattern: RegExp) => files.map(({ name }) => name).filter((name) => pattern.test(name));
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<meta name="color-scheme" content="light dark">
${head}
<title>cst-ptc</title>
<link rel="icon" href="icon.svg">
${named(/^page-.*\.css$/).map((name) => `<link rel="stylesheet" href="${name}">`)}
${named(/^page-.*\.js$/).map((name) => `<script type="module" src="${name}"></script>`)}
</head>
<body><div id="app"></div><noscript>This page needs JavaScript. Allow it, and reload.</noscript></body>
</html>
`;
  const licences = licencesOf([...Object.keys(metafile?.inputs ?? {}), ...otherInputs]);
  return [
    { name: "index.html", type: "text/html;charset=utf-8", content: new Blob([html]) },
    { name: "icon.svg", type: "image/svg+xml", content: Bun.file(ICON) },
    { name: "licences.txt", type: "text/plain;charset=utf-8", content: new Blob([licences]) },
    ...files,
  ];
}
