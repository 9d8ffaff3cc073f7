// Judges calls that arrive as data, and runs none of them.

import { judgeGiven } from "#agent/dispatch/judge-given.ts";
import { GuardChain, type Judgement } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { messageOf } from "#guards/errors.ts";
import type { Verdict } from "#guards/verdict.ts";
import { shellGrammar } from "#system/process/find-shell.ts";
import { LocalSandbox } from "./local-sandbox.ts";
import type { Setup } from "./setup.ts";

export class Checker {
  readonly chain: GuardChain;
  readonly sandbox: LocalSandbox;
  readonly #guards: Setup["guards"];

  constructor({ folders, env, scopes, guards }: Pick<Setup, "folders" | "env" | "scopes" | "guards">) {
    this.chain = new GuardChain(scopes, environmentOf(folders, shellGrammar(env)));
    this.sandbox = new LocalSandbox(guards.sandbox, env);
    this.#guards = guards;
  }

  /** Throws when `given` is not a call. */
  judge(given: unknown): Judgement {
    return judgeGiven(this.chain, given, this.#guards, this.sandbox.reach, this.sandbox.proxied);
  }

  /** What cannot be read as a call is refused. */
  check(json: string): Verdict {
    try {
      const { decision, rule, reason, origin } = this.judge(JSON.parse(json));
      return { decision, rule, reason, origin };
    } catch (error) {
      const reason = `${messageOf(error).replace(/\.$/, "")}. A call is one line of JSON: {"tool", "args", "cwd"?, "state"?}.`;
      return { decision: "deny", rule: "arguments", reason };
    }
  }
}
