import { mkdirSync, writeFileSync } from "node:fs";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import { benchPlace, median, repeat } from "./measure.ts";

/** Half on commands, two fifths on paths, a tenth on hosts. */
const RULES = Array.from({ length: 200 }, (_, i) => {
  const rule = { id: `r${i}`, decision: ["deny", "ask", "allow"][i % 3] };
  if (i < 100) return { ...rule, commands: [i % 4 ? `tool${i} run --fast` : `git action${i}`] };
  if (i < 180) return { ...rule, paths: [i % 2 ? `area${i}/**` : `*.kind${i}`] };
  return { ...rule, hosts: [`*.site${i}.example`] };
});

export async function* figures() {
  const { cwd, env } = benchPlace();
  mkdirSync(`${cwd}/src`);
  writeFileSync(`${cwd}/src/a.ts`, "");
  const scopes = [{ origin: "bench", policy: { rules: RULES } }, ...presetScopes(["standard"])];
  const chain = new GuardChain(scopes, environmentOf(findFolders(cwd, env)));
  const context = { mode: "auto", state: {}, sandbox: "hides-from-all" };
  for (const line of ["git status --short", "cd src && grep -n foo a.ts | head -20"]) {
    const call = { tool: "run_shell", args: {}, effects: [{ kind: "command", line }] };
    const thousand = () => {
      const began = performance.now();
      for (let i = 0; i < 1000; i++) if (chain.judge(call, context).decision !== "allow") throw new Error(line);
      return performance.now() - began;
    };
    yield [`200 rules: ${line}`, median(await repeat(thousand)), "µs"];
  }
}
