import { BUILTIN_SDK } from "#generated/sdk.ts";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { deadRules } from "#guards/policy/dead-rules.ts";
import { checkExamples } from "#guards/policy/examples.ts";
import { CLAUDE_TOOLS } from "#integrations/policy-import/claude/tools.ts";
import { printable } from "#text/printable.ts";
import { EXIT } from "../exit.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { stdout } from "../stdio.ts";

/** Runs every rule's examples, and looks for rules that can never match. It judges no call, so it tests untrusted files whole. */
export async function testPolicy(invocation: Invocation): Promise<number> {
  const { scopes, folders } = await readSetup(invocation, { fallback: "basic", assumeTrust: true });
  const environment = environmentOf(folders);
  const chain = new GuardChain(scopes, environment);
  const { checked, failures } = checkExamples(scopes, environment);
  const dead = deadRules(chain, ["run_code", ...CLAUDE_TOOLS, ...BUILTIN_SDK.tools.map(({ name }) => name)]);
  const summary = `${chain.rules.all.length} rules, ${checked} examples: ${failures.length} failed; ${dead.length} patterns without effect.`;
  stdout(printable(`${[...failures, ...dead, summary].join("\n")}\n`));
  return failures.length + dead.length > 0 ? EXIT.error : EXIT.ok;
}
