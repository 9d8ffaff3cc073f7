// Makes the standalone app: static files that refer to each other by bare names, and so work from any folder.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { description } from "#package.json";
import { bundlePage } from "./bundle-page.ts";
import { bundleEngine } from "./engine-bundle.ts";
import { ROOT } from "./generate/emit.ts";

const APP_FOLDER = join(ROOT, "dist", "app");

const APP_POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' data: blob:",
  // The provider is the user's choice, made after the build.
  "connect-src 'self' https: http://localhost:* http://127.0.0.1:*",
  "worker-src 'self'",
  "frame-src 'self'",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
];

/** A previewed page inherits it. With no `frame-src`, that page cannot even navigate itself. */
const PREVIEW_POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' 'unsafe-eval' data:",
  "style-src 'unsafe-inline' data:",
  "img-src data: blob:",
  "font-src data:",
  "media-src data: blob:",
  "form-action 'none'",
];

const headWith = (policy: readonly string[]): string =>
  `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="referrer" content="no-referrer">`;

const PREVIEW = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${headWith(PREVIEW_POLICY)}
<title>Preview</title>
<style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
</head>
<body id="preview"></body>
</html>
`;

const MANIFEST = {
  name: "cst-ptc",
  description,
  start_url: "./",
  scope: "./",
  display: "standalone",
  background_color: "#fbfaf8",
  icons: [{ src: "icon.svg", sizes: "any", type: "image/svg+xml" }],
};

type AppFiles = Record<string, Uint8Array>;

/** By name. The page and its service worker come last, so that a copy in this order never names a missing file. */
export async function buildApp(): Promise<AppFiles> {
  const engine = await bundleEngine();
  const page = await bundlePage("src/ui/web/standalone/main.tsx", {
    head: `${headWith(APP_POLICY)}\n<link rel="manifest" href="app.webmanifest">`,
    bundler: { define: { ENGINE_FILES: JSON.stringify({ worker: engine.worker, wasm: engine.wasm }) } },
    otherInputs: engine.inputs,
  });
  const files: AppFiles = {
    "preview.html": Buffer.from(PREVIEW),
    "app.webmanifest": Buffer.from(JSON.stringify(MANIFEST, null, 2)),
  };
  for (const { name, content } of [...engine.files, ...page.toReversed()]) {
    files[name] = new Uint8Array(await content.arrayBuffer());
  }
  return { ...files, "sw.js": await serviceWorker(files) };
}

async function serviceWorker(app: AppFiles): Promise<Uint8Array> {
  const marks: Record<string, string | undefined> = {
    "index.html": Object.keys(app).find((name) => /^page-.*\.js$/.test(name)),
    "preview.html": "preview",
  };
  const digests = Object.entries(app).map(([name, bytes]) => ({
    name,
    integrity: `sha256-${Bun.SHA256.hash(bytes, "base64")}`,
  }));
  const version = Bun.SHA256.hash(JSON.stringify(digests), "hex").slice(0, 16);
  const files = digests.map((file) => (marks[file.name] ? { name: file.name, mark: marks[file.name] } : file));
  const { outputs } = await Bun.build({
    entrypoints: [join(ROOT, "src/ui/web/standalone/offline/service-worker.ts")],
    target: "browser",
    format: "iife",
    minify: true,
    define: { BUILD: JSON.stringify({ version, files }) },
  });
  return Buffer.from((await outputs[0]?.text()) ?? "");
}

if (import.meta.main) {
  const files = await buildApp();
  rmSync(APP_FOLDER, { recursive: true, force: true });
  mkdirSync(APP_FOLDER, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(APP_FOLDER, name), bytes);
  console.log(`The app is in ${APP_FOLDER}.`);
}
