import { expect, test } from "bun:test";
import fc from "fast-check";
import { parsePolicy } from "#guards/policy/parse.ts";
import { PolicyError } from "#guards/policy/policy.ts";
import { decodeText } from "#guards/text.ts";

const RULE = "rules:\n  - id: a\n    decision: deny\n    paths: [x]\n";

test.each([
  [
    "rules:\n  - id: a\n    decison: deny\n    paths: [x]\n",
    /p\.yaml:3: unknown key "decison". Did you mean "decision"/,
  ],
  [
    "rules:\n  - id: a\n    decision: maybe\n    paths: [x]\n",
    /p\.yaml:3: decision cannot be "maybe". Use one of allow, ask/,
  ],
  ["rules:\n  - id: a\n    decision: deny\n", /p\.yaml:2: the rule selects nothing/],
  ["\ndiscipline:\n  requireGoal: 3\n", /p\.yaml:3: requireGoal cannot be 3. Give true or false/],
  ['{\n  "rules": [\n    { "decision": "deny", "paths": "x" }\n  ]\n}', /p\.yaml:3: id is missing/],
  ["rules:\n  - id: [a\n", /p\.yaml:\d/],
  [`${RULE}    except: *.pem\n`, /quotes/],
])("a mistake in %j names its line and its cure", (source, message) => {
  expect(() => parsePolicy(source, "p.yaml")).toThrow(message);
});

test("a lone string is a list, fixed words ignore case, and an empty file is an empty policy", () => {
  expect(parsePolicy("rules:\n  - { id: a, decision: DENY, paths: x, access: Read }", "p").rules).toEqual([
    { id: "a", decision: "deny", paths: ["x"], access: ["read"], line: 2 },
  ]);
  expect([parsePolicy("", "p"), parsePolicy("rules:\n# none yet\n", "p")]).toEqual([{}, {}]);
});

const utf16 = (text) => Buffer.from(text, "utf16le");
test.each([
  ["a BOM and CRLF", Buffer.from(`\ufeff${RULE.replaceAll("\n", "\r\n")}`)],
  ["CR alone", Buffer.from(RULE.replaceAll("\n", "\r"))],
  ["UTF-16", utf16(`\ufeff${RULE}`)],
  ["big-endian UTF-16", utf16(`\ufeff${RULE}`).swap16()],
  ["UTF-16 without a BOM", utf16(RULE)],
])("a policy saved with %s reads the same", (_, bytes) => {
  expect(parsePolicy(decodeText(bytes), "p")).toEqual(parsePolicy(RULE, "p"));
});

test("whatever a file holds, it is a policy or a PolicyError", () => {
  const piece = fc.constantFrom(
    "rules:",
    "\n",
    "  ",
    "- ",
    "id: a",
    "decision: deny",
    "paths:",
    "[",
    "]",
    "{",
    "}",
    "*a",
    "&a",
    "1",
    "~",
  );
  const property = fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
    try {
      expect(parsePolicy(pieces.join(""), "p")).toBeObject();
    } catch (error) {
      expect(error).toBeInstanceOf(PolicyError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
