import { expect, test } from "bun:test";
import { seatbeltProfile } from "#system/process/os-sandbox/seatbelt.ts";

// These check the profile's text. Nothing here runs it.
const USUAL = { scratch: ["/tmp"], work: ["/w"], granted: [], controls: ["/w/.agent"], masks: [] };
const rules = (changes = {}) => seatbeltProfile({ ...USUAL, ...changes }).split("\n");
const hidden = (path) => ({ path, folder: false, level: "hidden" });

test("denials come after the grants that they narrow, and paths are quoted", () => {
  expect(rules({ masks: [hidden('/w/a"b\\')] }).slice(-3)).toEqual([
    '(allow file-write* (subpath "/w"))',
    '(deny file-write* (subpath "/w/.agent"))',
    String.raw`(deny file-read-data file-write* (subpath "/w/a\"b\\"))`,
  ]);
});

test("an empty list allows nothing, and a frozen workspace takes no writes", () => {
  expect(rules({ scratch: [], work: [] }).join()).not.toMatch(/\(allow (file-write|network)\*\s*\)/);
  expect(rules({ frozen: true })).toContain('(deny file-write* (subpath "/w"))');
});

test("only loopback is open until the network is granted", () => {
  expect(rules().join()).not.toContain("*:*");
  expect(rules({ network: true }).join()).toContain('(remote ip "*:*")');
});

test("thousands of masks become masks on their folders", () => {
  const masks = Array.from({ length: 5000 }, (_, n) => hidden(`/w/keys/${n}/a.pem`));
  expect(rules({ masks }).at(-1)).toBe('(deny file-read-data file-write* (subpath "/w/keys"))');
});
