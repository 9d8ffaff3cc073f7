// Judges the requests that a client sends to a relayed server.

import { workspaceOf } from "#config/workspace-root.ts";
import { serverPrefix } from "#extensions/tool-names.ts";
import { argumentEffects } from "#guards/calls/argument-effects.ts";
import { type Keywords, listOf, objectOf } from "#guards/calls/json-schema.ts";
import { GuardChain } from "#guards/chain.ts";
import type { Effect } from "#guards/effect.ts";
import { messageOf } from "#guards/errors.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import { type Rule, type Scope, selectsCommands, selectsPaths } from "#guards/policy/policy.ts";
import type { Verdict } from "#guards/verdict.ts";
import { subjectOf } from "#integrations/hooks/host-call.ts";
import { addToTrail, type Decided } from "#log/trail.ts";

interface ServerGuardOptions {
  scopes: readonly Scope[];
  environment: GuardEnvironment;
  /** The server's folder. */
  cwd: string;
  /** The user's name for the server. It wins over the server's own. */
  name?: string;
  warn(text: string): void;
}

export class ServerGuard {
  readonly #listed = new Map<unknown, Keywords>();
  readonly #read = new Set<string>();
  readonly #called = new Set<string>();
  readonly #audit: AuditWriter;
  #prefix: string;
  #chain: GuardChain;

  constructor(private readonly options: ServerGuardOptions) {
    this.#audit = auditWriter(options);
    this.#prefix = serverPrefix(options.name ?? "server");
    this.#chain = this.#newChain();
  }

  /** Takes the server's name, or its tools' schemas, from one of its results. */
  learn({ serverInfo, tools, _meta }: Keywords): void {
    for (const tool of listOf(tools).map(objectOf)) this.#listed.set(tool.name, tool);
    const { name } = objectOf(serverInfo ?? objectOf(_meta)["io.modelcontextprotocol/serverInfo"]);
    if (this.options.name || typeof name !== "string") return;
    this.#prefix = serverPrefix(name);
    this.#chain = this.#newChain();
  }

  judgeCall(name: string, args: unknown): Judged {
    const { inputSchema: input, annotations } = this.#listed.get(name) ?? {};
    const access = objectOf(annotations).readOnlyHint === true ? "read" : "write";
    const effects = argumentEffects({ name, access, input, cwd: this.options.cwd }, args);
    return this.#judge(name, args, [{ kind: "unknown", what: name }, ...effects]);
  }

  judgeRead(uri: string): Judged {
    // A URL parser drops tabs and line breaks, so `fi\tle:` is a file to the server.
    const spellings = [uri, URL.parse(uri)?.href ?? uri];
    const effects = argumentEffects({ name: "read", access: "read", cwd: this.options.cwd }, { uris: spellings });
    return this.#judge("resources/read", { uri }, effects);
  }

  #judge(name: string, args: unknown, effects: Effect[]): Judged {
    const call = { tool: this.#prefix + spelled(name), args, effects };
    // An empty `confirm` turns the approval mode off. Default rules still apply.
    const state = { read: [...this.#read], called: [...this.#called] };
    const judgement = this.#chain.judge(call, { mode: "auto", confirm: [], state });
    const { decision, rule, reason } = judgement;
    const entry = { tool: call.tool, subject: subjectOf(call) };
    const refused = (told: string): void => this.#audit({ ...entry, decision: "deny", rule, reason: told });
    const passed = (): void => {
      if (decision === "ask")
        this.#audit({ ...entry, decision: "allow", rule, reason: `The user approved this. ${reason}` });
      else if (judgement.findings.some(({ warning }) => warning))
        this.#audit({ ...entry, decision: "pass", rule, reason });
      else this.#audit({ ...entry, decision: "pass" });
      for (const { warning, reason } of judgement.findings) if (warning) this.options.warn(reason);
      if (this.#chain.rules.awaitsCallOf(call.tool)) this.#called.add(call.tool);
      if (!this.#chain.rules.awaitsReads) return;
      for (const effect of judgement.effects) if (effect.kind === "path") this.#read.add(effect.path).add(effect.real);
    };
    return { decision, rule, reason, passed, refused };
  }

  #newChain(): GuardChain {
    const scopes = this.options.scopes.map((scope) => {
      const rules = scope.policy.rules?.map((rule) => underBothNames(rule, this.#prefix));
      return { ...scope, policy: { ...scope.policy, rules } };
    });
    return new GuardChain(scopes, this.options.environment);
  }
}

export interface Judged extends Verdict {
  /** To be called when the request goes on to the server. */
  passed(): void;
  /** To be called when it is kept from the server, with what the client is told. */
  refused(told: string): void;
}

/** A call is judged once, under its long name. Judged under each, an exception for one name would not hold. */
function underBothNames(rule: Rule, prefix: string): Rule {
  const both = (patterns?: string[]) => patterns?.map(spelled).flatMap((pattern) => [pattern, prefix + pattern]);
  const exceptsTools = ![selectsPaths(rule), selectsCommands(rule), rule.hosts, rule.addresses].some(Boolean);
  const after = rule.after && { ...rule.after, tool: both(rule.after.tool) };
  return { ...rule, after, tools: both(rule.tools), except: exceptsTools ? both(rule.except) : rule.except };
}

/** Hosts differ on whether `tree-size` keeps its hyphen. */
function spelled(name: string): string {
  return name.replace(/[^\p{L}\d*]/gu, "_");
}

type AuditWriter = (entry: Decided) => void;

/** Writes to the audit trail that `guard log` shows. A failed write is reported, and relaying goes on. */
function auditWriter({ environment: { workspace, machine, places }, scopes, warn }: ServerGuardOptions): AuditWriter {
  const data = places.$DATA;
  const session = crypto.randomUUID();
  const root = workspaceOf(workspace, machine.home);
  return (entry) => {
    try {
      if (data) addToTrail({ data, workspace: root, host: "mcp", session, scopes, warn }, [entry]);
    } catch (error) {
      warn(`This call is missing from guard log (${messageOf(error)}). Make ${data} writable.`);
    }
  };
}
