import { expect, test } from "bun:test";
import fc from "fast-check";
import ignore from "ignore";
import { pathMatcher } from "#guards/policy/path-pattern.ts";

const ANCHORS = {
  base: "/p/private/ws",
  places: { "~": "/home/u" },
  caseless: false,
  anywhere: true,
  mayBeAbsolute: () => true,
};
const matches = (pattern, path, anchors = {}) =>
  pathMatcher([pattern].flat(), { ...ANCHORS, ...anchors })(
    path.startsWith("/") ? path : `${ANCHORS.base}/${path}`,
    false,
  );

test.each([
  ["private/**", "private", true],
  ["private/**", "privateer", false],
  ["private", "a.txt", false],
  ["./src/*.ts", "src/a.ts", true],
  ["app/(auth)/**", "app/(auth)/page.tsx", true],
  ["app/[user-id]/**", "app/[user-id]/page.tsx", true],
  ["*.{pem,key}", "a/b.key", true],
  ["*.pem", "/etc/ssl/a.pem", true],
  ["~/.aws/**", "/home/u/.aws/credentials", true],
  ["../docs/**", "/p/private/docs/a.md", true],
  ["/etc/hosts", "/etc/hosts", true],
  ["/etc/hosts", "etc/hosts", true],
  ["/*", "/etc/hosts", false],
  ["secret/**", "secret/line\nbreak", true],
  [["docs/**", "!docs/public/**"], "docs/public/a.md", false],
])("%j on %j is %p", (pattern, path, expected) => {
  expect(matches(pattern, path)).toBe(expected);
});

test("a permission's bare name stays inside its folder", () => {
  expect(["a.md", "/etc/a.md"].map((path) => matches("*.md", path, { anywhere: false }))).toEqual([true, false]);
});

test("letter case counts only where the file system minds it", () => {
  expect([matches(".env", ".ENV"), matches(".env", ".ENV", { caseless: true })]).toEqual([false, true]);
});

test("inside the folder, a pattern matches what .gitignore would", () => {
  const joined = (names, most) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: most }).map((parts) => parts.join("/"));
  // A last `**` is left out: here it covers the folder itself too, which git's does not.
  const pattern = fc
    .tuple(
      fc.constantFrom("", "/"),
      joined(["a", "b", "*", "**", "a*", "*.c", "?", "[ab]", "[!a]"], 3),
      fc.constantFrom("", "/"),
    )
    .filter(([, body]) => !body.endsWith("**") && !body.includes("**/**"))
    .map((parts) => parts.join(""));
  const property = fc.property(pattern, joined(["a", "b", "ab", "a.c", ".c"], 4), (pattern, path) => {
    expect(matches(pattern, path)).toBe(ignore().add(pattern).ignores(path));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("after a slash, the name of a place is an ordinary name", () => {
  const anchors = { base: "/ws", places: { "~": "/home/me" }, caseless: false, anywhere: true };
  const matches = pathMatcher(["./~/a"], { ...anchors, mayBeAbsolute: () => false });
  expect([matches("/ws/~/a", false), matches("/home/me/a", false)]).toEqual([true, false]);
});
