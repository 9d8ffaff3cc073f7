import { expect, test } from "bun:test";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import { command } from "#test/support/chain.ts";
import { scratch } from "#test/support/scratch.ts";

test.each([
  ["allow", "source ~/.nvm/nvm.sh && nvm use"],
  ["allow", ". ~/.cargo/env; cargo check"],
  ["allow", "~/tools/bin/heron build"],
  ["ask", "~/tools/heron build"],
  ["deny", "cat ~/.cargo/credentials.toml"],
  ["ask", "cat ~/.nvm/versions/node/v22/etc/npmrc"],
  ["ask", "source ~/.tokens.sh"],
  ["allow", "mv nested moved"],
  ["allow", "git mv module moved"],
  ["deny", "mv nested/.git other/"],
  ["deny", "cp -r nested/. other"],
])("%s: %s", (decision, line) => {
  const place = scratch({ "nested/.git/HEAD": "", "module/.git": "gitdir: ../.git/modules/module", "other/a": "" });
  const environment = environmentOf(
    findFolders(place.root, { ...place.env, PATH: `${place.home}/tools/bin/:/usr/bin` }),
  );
  const call = { tool: "run_shell", args: {}, effects: [command(line)] };
  const context = { mode: "auto", state: {}, sandbox: "hides-from-all" };
  expect(new GuardChain(presetScopes(["basic"]), environment).judge(call, context).decision).toBe(decision);
});
