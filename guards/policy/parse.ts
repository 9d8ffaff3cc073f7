import { parseYaml } from "../config/yaml.ts";
import { type Policy, PolicyError } from "./policy.ts";
import { policySchema } from "./schema.ts";
import { typingSlip } from "./typing-slips.ts";

/** Reads YAML or JSON. `file` names it in errors. */
export function parsePolicy(source: string, file: string): Policy {
  const { data, lineOf } = parseYaml(source, file, { schema: policySchema, noun: "the policy", Fault: PolicyError });
  const slip = typingSlip(data);
  if (slip) throw new PolicyError(`${file}:${lineOf(slip.path)}: ${slip.message}`);
  const rules = data.rules?.map((rule, i) => ({ ...rule, line: lineOf(["rules", i]) }));
  return { ...data, extendsLine: data.extends && lineOf(["extends"]), rules };
}
