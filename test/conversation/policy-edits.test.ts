import { expect, test } from "bun:test";
import { talking } from "./talking.ts";

const READ = [{ code: 'return await tools.read_file({ path: "a.key" })' }, { text: "Done." }];
const rule = (decision) => `rules: [{ id: mine, decision: ${decision}, paths: [a.key] }]`;

test("an edited policy holds from the next turn, and a workspace's still needs trust", async () => {
  const { p, say, all } = await talking([...READ, ...READ, ...READ], { files: { "a.key": "a" } });
  p.write({ ".agent/policy.yaml": rule("allow") });
  await say("Read it.");
  p.write({ "../config/policy.yaml": rule("allow") });
  await say("Again.");
  p.write({ ".agent/policy.yaml": rule("deny") });
  await say("Once more.");
  expect(all("call").map(({ decision }) => decision)).toEqual(["deny", "allow", "deny"]);
  expect(all("notice").map(({ text }) => text)).toContainEqual(expect.stringContaining("is not trusted"));
});

test("a turn does not run under a policy that has been broken, and does once it is mended", async () => {
  const { p, say, all } = await talking([{ text: "Hello." }]);
  p.write({ "../config/policy.yaml": "rules: [{ id: mine }]" });
  await say("Hello.");
  p.write({ "../config/policy.yaml": rule("deny") });
  await say("Hello.");
  expect(all("done")).toMatchObject([{ error: expect.stringContaining("policy.yaml") }, { status: "ok" }]);
});
