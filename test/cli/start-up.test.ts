import { expect, test } from "bun:test";
import { join, relative } from "node:path";
import { ROOT } from "#test/support/package.ts";
import { product } from "#test/support/product.ts";

/** Prints the modules that are loaded when the first request is made, and makes none. */
const PRELOAD = `globalThis.fetch = async (url, { method }) => {
  if (method !== "POST") return new Response("", { status: 404 });
  console.log(JSON.stringify(Object.keys(require.cache)));
  process.exit(0);
};`;
const LATER = [
  /^src\/(ui|integrations|agent\/(tools|dispatch)|system\/(undo|copy|code|process\/monitor))\//,
  /^src\/runner\/(?!program\.ts|type-checker\.ts)/,
  /^guards\/(chain\.ts|policy\/(compile|parse)\.ts|shell\/(?!quoting\.ts))/,
  /^sdk-gen\/(?!assemble\.ts)/,
  /node_modules\/(?!eventsource-parser\/)/,
];

test("the first request waits for no tool, guard, runner or library but the reader of its reply", async () => {
  const p = product();
  p.write({ "preload.js": PRELOAD });
  const flags = [
    "--headless",
    "--prompt",
    "Hello",
    "--api-base",
    "http://127.0.0.1:1/v1",
    "--api-key",
    "key",
    "-m",
    "m",
  ];
  const child = Bun.spawn([process.execPath, "--preload", "./preload.js", join(ROOT, "src/cli/main.ts"), ...flags], {
    cwd: p.root,
    env: p.env,
  });
  const loaded = (await child.stdout.json()).map((path) => relative(ROOT, path).replaceAll("\\", "/"));
  expect(loaded).toContain("src/agent/loop.ts");
  expect(loaded.filter((path) => LATER.some((pattern) => pattern.test(path)))).toEqual([]);
});
