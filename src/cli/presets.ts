import { stringify } from "yaml";
import { diskPolicySource } from "#config/policy-source.ts";
import { agentHolders, findFolders } from "#guards/config/folders.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import type { Policy, Scope } from "#guards/policy/policy.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { assembleScopes, type PolicySource } from "#guards/policy/scopes.ts";
import { printable } from "#text/printable.ts";
import type { Invocation } from "./invocation.ts";
import { stdout } from "./process.ts";

/** `presets` lists them. `presets NAME` shows one, with all that it extends. */
export function presets({ flags, words, env }: Invocation): number {
  const folders = findFolders(flags.workspace ?? ".", env);
  const source = diskPolicySource(
    folders,
    flags["no-workspace-config"] ? [] : agentHolders(folders.workspace),
    parsePolicy,
  );
  const names = [...words, ...(flags.preset ?? [])];
  const chinese = /^zh/i.test(env.LC_ALL || env.LC_MESSAGES || env.LANG || "");
  stdout(printable(names.length > 0 ? resolved(names, source) : listing(source, chinese)));
  return 0;
}

function listing(source: PolicySource, chinese: boolean): string {
  const titleOf = ({ title }: Policy): string => (chinese && title?.zh) || title?.en || "";
  const rows = [...BUILTIN_PRESETS].map(([name, policy]) => ({ name, text: titleOf(policy) }));
  for (const [name, file] of source.presets()) {
    const { policy = {}, trusted } = source.open(file) ?? {};
    const note = BUILTIN_PRESETS.has(name)
      ? "; ignored, as a built-in preset has its name"
      : trusted
        ? ""
        : "; not trusted";
    rows.push({ name, text: `${titleOf(policy)} (${file.path}${note})`.trim() });
  }
  const width = Math.max(...rows.map(({ name }) => name.length));
  return `${rows.map(({ name, text }) => `${name.padEnd(width)}  ${text}\n`).join("")}\ncst-ptc presets NAME shows one in full.\n`;
}

function resolved(names: readonly string[], source: PolicySource): string {
  const { scopes, untrusted } = assembleScopes({ files: [], presets: names, fallback: "basic" }, source);
  const document = ({ origin, policy }: Scope): string => {
    const note = untrusted.includes(origin) ? " (not trusted: only what tightens is shown)" : "";
    const data = {
      ...policy,
      extendsLine: undefined,
      rules: policy.rules?.map((rule) => ({ ...rule, line: undefined })),
    };
    return `# ${origin}${note}\n${stringify(data, { lineWidth: 120 })}`;
  };
  return scopes.map(document).join("---\n");
}
