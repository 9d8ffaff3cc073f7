import { expect, test } from "bun:test";
import { seatbeltProfile, trialProfiles } from "#system/process/os-sandbox/seatbelt-profile.ts";

// These check the profile's text. seatbelt-macos.test.ts runs it.
const USUAL = { scratch: ["/tmp"], work: ["/w"], granted: [], controls: ["/w/.agent"], masks: [], sockets: [] };
const rules = (changes = {}) => seatbeltProfile({ ...USUAL, ...changes }).split("\n");
const hidden = (path) => ({ path, folder: false, level: "hidden" });

test("denials come after the grants that they narrow, and paths are quoted", () => {
  expect(rules({ masks: [hidden('/w/a"b\\')] }).slice(-4)).toEqual([
    '(allow file-write* (subpath "/w"))',
    expect.stringContaining("(deny file-write-unlink "),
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

test("it starts from deny, and names no service that would act for the command", () => {
  expect(rules().slice(0, 2)).toEqual(["(version 1)", "(deny default)"]);
  expect(rules({ network: true }).join()).not.toMatch(/allow default|launchservices|appleevent|lsopen|job-creation/);
});

test("no folder above a masked path can be renamed", () => {
  const pinned = rules({ masks: [hidden("/w/a/b/.env")] }).find((rule) => rule.includes("file-write-unlink"));
  for (const folder of ["/w", "/w/a", "/w/a/b"]) expect(pinned).toContain(`(literal "${folder}")`);
  expect(pinned).not.toContain("subpath");
});

test("the trial has every kind of rule that a command's profile can have", () => {
  const kinds = (lines) => new Set(lines.map((line) => line.replace(/ \((subpath|literal) .*/, "")));
  const masks = [hidden("/w/.env"), { path: "/w/a", level: "read-only" }, { path: "/w/a/b", level: "open" }];
  const real = [true, false].flatMap((on) => rules({ masks, network: on, frozen: on, sockets: ["/s"] }));
  expect(kinds(trialProfiles().flatMap((profile) => profile.split("\n")))).toEqual(kinds(real));
});
