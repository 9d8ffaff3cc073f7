import { expect, test } from "bun:test";
import { parsePolicy } from "#guards/policy/parse.ts";

const rule = (selector) => `rules:\n  - id: a\n    decision: deny\n    ${selector}\n`;

test.each([
  [rule("paths: [“private/**”]"), /:4: .*curly quotes/],
  [rule("commands:\n      - make\n      - ‘git push’"), /:6: .*curly quotes/],
  [rule("paths: private/**, *.pem"), /:4: .*Write \["private\/\*\*","\*\.pem"]/],
  [rule('hosts: "a.example,b.example"'), /:4: .*not a list/],
  [rule("commands: git push, npm publish"), /:4: .*Write \["git push","npm publish"]/],
  [rule("tools: [web_fetch，web_search]"), /:4: .*not a list/],
  ["env:\n  deny: AWS_*, GH_TOKEN", /:2: .*not a list/],
  [rule("paths:\n      - a\n      - *.pem"), /:6: .*Put quotes around it: "\*\.pem"/],
  [rule("paths:\n      - a\n      - !keep.pem"), /:6: .*Put quotes around it: "!keep\.pem"/],
])("%j is refused with its line", (source, message) => {
  expect(() => parsePolicy(source, "policy.yaml")).toThrow(message);
});

test.each([
  'paths: ["*.{key,pem}", "a[,]b", "John’s notes/**"]',
  'commands: ["cut -d, -f1", "cargo build --features a,b", "echo \'a, b\'"]',
  "paths: &private [a]\n    except: *private",
])("%s is meant as it stands", (selector) => {
  expect(parsePolicy(rule(selector), "policy.yaml").rules).toHaveLength(1);
});
