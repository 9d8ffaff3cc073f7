import { expect, test } from "bun:test";
import fc from "fast-check";
import { Assets } from "#ui/web/standalone/preview/assets.ts";
import { providerFrom } from "#ui/web/standalone/settings/providers.ts";

const FORM = {
  provider: "mine",
  base: "https://models.test/v1",
  model: "m",
  key: "k",
  useRelay: false,
  contextWindow: "",
};

function assetsOf(files) {
  return new Assets({ read: async (path) => Buffer.from(Object.hasOwn(files, path) ? files[path] : undefined) });
}

test("a provider is taken as people paste it", () => {
  const pasted = { provider: " Mine ", base: " https://models.test/v1/chat/completions/ ", key: "Bearer k\n" };
  expect(providerFrom({ ...FORM, ...pasted, contextWindow: "128,000" })).toEqual({ ...FORM, contextWindow: 128_000 });
});

test.each([
  [{ provider: "a/b" }, "Name the provider"],
  [{ base: "models.test" }, "The base URL must be"],
  [{ base: "http://models.test/v1" }, "Use HTTPS, or the relay"],
  [{ model: " " }, "Name a model"],
  [{ key: "k…" }, "Paste it again"],
  [{ contextWindow: "128k" }, "whole number"],
  [{ useRelay: true }, "The relay has no mine at https://models.test/v1"],
])("the provider form refuses %j", (fields, cure) => {
  const relayed = [{ name: "mine", base: "https://other.test/v1" }];
  expect(() => providerFrom({ ...FORM, ...fields }, relayed)).toThrow(cure);
});

test("a style sheet's addresses are inlined, and its strings and comments are left alone", async () => {
  const assets = assetsOf({ "img/a b.svg": "<svg/>" });
  const css = `a { content: "url(x)"; /* url(y) */ mask: URL( '../img/a b.svg#m' ); fill: url(#own); top: url(gone.png) }`;
  expect(await assets.css(css, ["css/main.css"])).toBe(
    `a { content: "url(x)"; /* url(y) */ mask: url("data:image/svg+xml;base64,PHN2Zy8+#m"); fill: url(#own); top: url("data:,") }`,
  );
  expect([...assets.missing]).toEqual(["css/gone.png"]);
});

test("style sheets that multiply each other are refused", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`${at}`, `@import "${at + 1}";`.repeat(3)]));
  await expect(assetsOf(files).address("0", ["index.html"], "style")).rejects.toThrow("too much to preview");
});

test("whatever a page refers to, it is given no address that would be requested", async () => {
  const pieces = fc.constantFrom("a", "/", "//", "..", "\\", "https:", "%", "%2e", "?", "#", " ", "\t", '"', ")");
  const neverRequested = fc.asyncProperty(fc.array(pieces), async (parts) => {
    expect(await assetsOf({ a: "a" }).address(parts.join(""), ["index.html"])).toMatch(/^\s*(data:|#|$)/);
  });
  await fc.assert(neverRequested, { seed: 5, numRuns: 400 });
});
