import { z } from "zod";
import { type Policy, type Rule, selectsCommands, selectsPaths } from "./policy.ts";

/** One of some fixed words, in any letter case. */
function word<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(words));
}

/** A list, for which a lone item may stand. */
function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item)).optional();
}

const text = z.string().trim().min(1);
/** YAML reads `true`, the program, as a truth value, and an id such as `1` as a number. */
const name = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? `${value}` : value),
  text,
);
const flag = z.boolean().optional();
/** Names, each with a pattern for its value or a list of them. */
const valuesBy = (key: z.ZodString) =>
  z
    .record(
      key,
      z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(name)),
    )
    .optional();

const ruleFields = z.strictObject({
  id: name.describe("Names the rule in verdicts."),
  decision: word(["allow", "ask", "deny", "warn"]).describe("warn is reported, and lets the call pass."),
  default: flag.describe("An allow that names the same effect lifts this rule."),
  reason: text.optional().describe("Shown with the verdict. For a refusal, say what to do instead."),

  tools: list(text).describe("Tool names; * stands for any text. Beside another selector, it narrows that one."),
  paths: list(text).describe("Patterns in .gitignore syntax."),
  outside: flag.describe("Selects paths outside the workspace and its roots."),
  recursive: flag.describe("Selects folders that a command deletes whole, but not those that a build makes again."),
  commands: list(name).describe("A program and some of its words; * stands for any text within a word."),
  subcommands: list(text).describe("A program, its verbs in order, and flags. A file or a value is never a verb."),
  requests: list(text).describe("Selects commands by an HTTP request, as in DELETE https://api.example.com/*."),
  statements: list(text).describe("Selects database clients by a whole statement, in any letter case: drop *."),
  scripts: flag.describe("Selects commands that run a script or executable of the workspace."),
  hosts: list(text).describe("A host, or host:port, in a URL or a connection; * stands for any text."),
  addresses: list(word(["private", "loopback"])).describe("Selects hosts that are, or resolve to, such addresses."),
  changes: flag.describe("Selects writes, and commands that are not read-only. Beside another selector, it narrows."),

  except: list(name).describe("Patterns, of the same kind as the selector, that the rule leaves alone."),
  access: list(word(["read", "create", "modify", "delete", "write"])).describe("write is the last three."),
  via: word(["tool", "command"]).optional().describe("Only paths and hosts that a tool, or a command, names."),
  branches: list(name).describe("Only git commands that act on one of these branches."),
  variables: valuesBy(text).describe("Only commands that run with each of these variables at such a value."),
  flags: valuesBy(text).describe("Only commands that give each of these flags such a value."),
  args: valuesBy(text).describe("Only calls that give each of these arguments such a value. a.b is b inside a."),
  without: list(name).describe("Only commands with none of these words, such as --dry-run."),
  unknown: list(text).describe("Only commands with a word written like this, whose value is known only when it runs."),
  remote: flag.describe("Only commands that run, or do not run, through ssh or in a container."),
  undoable: flag.describe("Only calls that undo can, or cannot, take back."),
  listings: flag.describe("Only paths of which a sandboxed command does, or does not, show just names and sizes."),
  unless: z
    .strictObject({ passed: list(name).unwrap() })
    .optional()
    .describe("The rule sleeps once these commands have exited 0, until a file changes. $CHECK is the goal's check."),
  after: z
    .strictObject({ read: list(text), tool: list(text) })
    .refine(({ read, tool }) => read || tool, "after needs read or tool")
    .optional()
    .describe("The rule sleeps until such a file has been read, or such a tool called, in the session."),

  intact: flag.describe("With paths: no check passes once such a file differs. Files the agent made are not held."),
  network: flag.describe("With allow: the commands get the network."),
  sandbox: flag.describe("With allow: false lets the commands out of the OS sandbox."),

  examples: z
    .strictObject({ match: list(name), noMatch: list(name) })
    .optional()
    .describe("Commands, paths, hosts or tools, checked when the policy loads."),
});

const COMMAND_NARROWING = ["branches", "variables", "flags", "without", "unknown", "remote"] as const;
const NEVER_ALLOWING = ["subcommands", "requests", "statements", "recursive"] as const;

/** A key that would be silently ignored where it stands, with the reason. */
function misplacedKey(rule: Rule): [key: keyof Rule, message: string] | undefined {
  const onCommands = selectsCommands(rule);
  const onPaths = selectsPaths(rule);
  const onHosts = rule.hosts || rule.addresses;
  if (!(onCommands || onPaths || onHosts || rule.tools || rule.changes)) {
    return ["id", "the rule selects nothing: give it paths, commands, hosts or tools"];
  }
  if (rule.access && !onPaths) return ["access", "access narrows paths: add paths, or take it out"];
  if (rule.listings !== undefined && !onPaths) return ["listings", "listings narrows paths: add paths, or take it out"];
  if (rule.intact && !rule.paths) return ["intact", "intact is about files: add paths, or take it out"];
  if (rule.via && !onPaths && !onHosts) return ["via", "via narrows paths or hosts: add one, or take it out"];
  const narrowing = COMMAND_NARROWING.find((key) => rule[key] !== undefined);
  if (narrowing && !onCommands) return [narrowing, `${narrowing} narrows commands: add commands, or take it out`];
  const loose = NEVER_ALLOWING.find((key) => rule[key] && rule.decision === "allow");
  if (loose)
    return [loose, `${loose} names only a part of what a command does, so it cannot allow: use commands or paths`];
  const flagless = Object.keys(rule.flags ?? {}).find((key) => !key.startsWith("-"));
  if (flagless) return ["flags", `write the flag with its dashes, as in --${flagless}`];
  const grant = rule.network ? "network" : rule.sandbox === false ? "sandbox" : undefined;
  if (grant && !(onCommands && rule.decision === "allow")) {
    return [grant, `${grant} is a grant: it goes on an allow rule with commands`];
  }
  return undefined;
}

const rule = ruleFields.superRefine((rule, context) => {
  const [key, message] = misplacedKey(rule) ?? [];
  if (key) context.addIssue({ code: "custom", path: [key], message });
});

const discipline = z.strictObject({
  gate: word(["changes", "all"]).optional().describe("Which calls wait for a goal and a todo."),
  requireGoal: flag,
  requireTodo: flag,
  requireActiveTodo: flag.describe("When false, any todo list will do."),
  requireCheck: flag.describe("A goal must have a check."),
  bootstrapTools: list(text).describe("Tools that pass a closed gate."),
  sectionText: z.string().optional().describe("Replaces the gate's paragraph in the system prompt."),
});

export const POLICY_VERSION = 1;

export const policySchema = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(POLICY_VERSION).optional().describe("The version of the policy format."),
  title: z.preprocess(
    (value) => (typeof value === "string" ? { en: value } : value),
    z.strictObject({ en: text, zh: text.optional() }).optional(),
  ),
  prompt: text.optional().describe("Added to the system prompt."),
  extends: list(text).describe("Presets, policy files, npm:PACKAGE, or https://ADDRESS#sha256=DIGEST."),
  lift: list(text).describe("The ids of built-in default rules to switch off; * stands for any text."),
  roots: list(text).describe("More folders that count as the workspace."),
  sandbox: z
    .strictObject({
      writable: list(text).describe("More folders that commands may write."),
      readable: list(text).describe("Hidden files, such as .env, that commands may load. Their values are masked."),
      sockets: list(text).describe("Unix sockets of this machine that commands may connect to."),
      workspace: word(["writable", "read-only"]).optional(),
    })
    .optional(),
  env: z.strictObject({ deny: list(text).describe("Variables kept from commands; * stands for any text.") }).optional(),
  lock: list(word(["approval", "sandbox"])).describe("approval: no yolo. sandbox: no way out of the OS sandbox."),
  trail: z
    .strictObject({
      file: text
        .regex(/^(\/|[a-zA-Z]:|\\\\)/, "give an absolute path")
        .optional()
        .describe("Gets each entry as a line of JSON."),
      otlp: z
        .url({ protocol: /^https?$/, error: "give an http or https address" })
        .optional()
        .describe("An OTLP/HTTP endpoint."),
      headers: z.record(text, text).optional().describe("Sent to that endpoint."),
    })
    .optional()
    .describe("Where the audit trail is copied. Not for a workspace's policy."),
  discipline: discipline.optional(),
  rules: z.array(rule).optional(),
}) satisfies z.ZodType<Policy>;

/** For editors. Unlike zod's own rendering, it knows that a lone string stands for a list. */
export function policyJsonSchema(): object {
  return JSON.parse(JSON.stringify(z.toJSONSchema(policySchema, { target: "draft-7" })), (_, node) => {
    if (node?.type !== "array" || node.items.type !== "string") return node;
    const { description, ...array } = node;
    return { description, anyOf: [array.items, array] };
  });
}
