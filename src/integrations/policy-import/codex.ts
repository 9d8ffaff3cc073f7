// The calls in a Codex `.rules` file.
import { z } from "zod";
import { normalHost } from "#guards/addresses.ts";
import { ANY_ORDER, commandLine, commandPattern, type Entry, leftOut, narrower, type Outcome, wider } from "./entry.ts";
import { type Call, readStatements } from "./starlark.ts";

const DECISIONS = { allow: "allow", prompt: "ask", forbidden: "deny", deny: "deny" } as const;
const MOST_PATTERNS = 1000;

const wordOrWords = z.union([z.string(), z.array(z.string()).min(1)]);

// Each has its parameters in the order in which Codex takes them.
const prefixArguments = z.strictObject({
  pattern: z.array(wordOrWords).min(1),
  decision: z.enum(["allow", "prompt", "forbidden"]).default("allow"),
  match: z.array(wordOrWords).optional(),
  not_match: z.array(wordOrWords).optional(),
  justification: z.string().trim().optional(),
});
const networkArguments = z.strictObject({
  host: z
    .string()
    .trim()
    .regex(/^[^\s/?#*@\\]+$/),
  protocol: z.enum(["http", "https", "https_connect", "http-connect", "socks5_tcp", "socks5_udp"]),
  decision: z.enum(["allow", "prompt", "forbidden", "deny"]),
  justification: z.string().trim().optional(),
});

export function codexEntries(source: string, file: string): Entry[] {
  return readStatements(source, file).map(({ line, text, call }) => ({
    file,
    original: `line ${line}: ${call ? summary(call) : text}`,
    ...(call ? outcomeOf(call) : leftOut("it is not a call with its values written out, and the file is never run")),
  }));
}

function summary({ name, positional, named }: Call): string {
  const subject = positional[0] ?? named.get("pattern") ?? named.get("host") ?? named.get("name");
  return `${name}(${JSON.stringify(subject) ?? ""})`;
}

function outcomeOf(call: Call): Outcome {
  if (call.name === "prefix_rule") return withArguments(call, prefixArguments, prefixRule);
  if (call.name === "network_rule") return withArguments(call, networkArguments, networkRule);
  return leftOut(`a policy has nothing like ${call.name}`);
}

function withArguments<Schema extends z.ZodObject>(
  { positional, named }: Call,
  schema: Schema,
  carry: (given: z.output<Schema>) => Outcome,
): Outcome {
  const keys = Object.keys(schema.shape);
  const placed = positional.map((value, i) => [keys[i] ?? `argument ${i + 1}`, value] as const);
  if (placed.some(([key]) => named.has(key))) return leftOut("an argument is given twice");
  const parsed = schema.safeParse(Object.fromEntries([...placed, ...named]));
  if (parsed.success) return carry(parsed.data);
  const [issue] = parsed.error.issues;
  return leftOut(`its ${String(issue?.path[0] ?? "call")} is not valid (${issue?.message})`);
}

function prefixRule(given: z.output<typeof prefixArguments>): Outcome {
  const decision = DECISIONS[given.decision];
  const choices = given.pattern.map((word) => [word].flat());
  if (choices.reduce((count, words) => count * words.length, 1) > MOST_PATTERNS) {
    return leftOut(`its alternatives make over ${MOST_PATTERNS} commands`);
  }
  const hasStar = choices.flat().some((word) => word.includes("*"));
  if (hasStar && decision === "allow") return leftOut("its * is a plain character, and would become a wildcard");

  const lines = (examples?: (string | string[])[]): string[] | undefined =>
    examples?.map((example) => (typeof example === "string" ? example : commandLine(example)));
  const examples = { match: lines(given.match), noMatch: lines(given.not_match) };
  const commands = [...new Set(combinations(choices).map(commandPattern))];
  const notes = hasStar ? [wider("its * becomes a wildcard")] : [];
  if (decision === "allow")
    notes.push(narrower("it stays in the OS sandbox: add network: true or sandbox: false if it needs to leave"));
  else if (choices.length > 1 || commands.some((program) => program.includes("/"))) notes.push(ANY_ORDER);
  return { rule: { decision, commands, reason: given.justification || undefined, examples }, notes };
}

function combinations(choices: readonly string[][]): string[][] {
  let starts: string[][] = [[]];
  for (const words of choices) starts = starts.flatMap((start) => words.map((word) => [...start, word]));
  return starts;
}

/** Codex's proxy keeps one list of hosts for all protocols, so the protocol narrows nothing. */
function networkRule(given: z.output<typeof networkArguments>): Outcome {
  const decision = DECISIONS[given.decision];
  const rule = { decision, hosts: [normalHost(given.host)], reason: given.justification || undefined };
  if (decision !== "allow") return { rule, notes: [wider("it holds for every protocol, and for web tools too")] };
  const note = narrower("a command still needs network: true to reach the host from the OS sandbox");
  return { rule: { ...rule, via: "command" }, notes: [note] };
}
