// A frame's flat list of values, to and from a call's JSON arguments.
import type { ModelCall } from "#log/entry.ts";

export interface Argument {
  key: string;
  value: string;
  /** The value belongs in `inputs`, even if its key is the name of an argument of run_code. */
  input?: boolean;
}

const OWN_KEYS = ["code", "description", "max_output"];

/** Whether a frame can give an input of this name as it is. */
export function isPlainInput(key: string): boolean {
  return /^[\w./-]+$/.test(key) && !OWN_KEYS.includes(key);
}

/** Only run_code has `inputs`: for any other name, every value is an argument. */
export function joinArguments(name: string, given: readonly Argument[]): string {
  const objectOf = (list: readonly Argument[]) => Object.fromEntries(list.map(({ key, value }) => [key, value]));
  if (!isRunCode(name)) return JSON.stringify(objectOf(given));
  const inputs = given.filter((argument) => !isOwn(argument));
  return JSON.stringify({ ...objectOf(given.filter(isOwn)), ...(inputs.length > 0 && { inputs: objectOf(inputs) }) });
}

export function splitArguments(call: ModelCall): Argument[] {
  return listMembers(call.arguments).flatMap((argument) => {
    if (argument.key !== "inputs" || !isRunCode(call.name)) return [argument];
    return listMembers(argument.value).map((member) => ({ ...member, input: true }));
  });
}

/** What is wrong with the arguments of a frame that is otherwise whole. */
export function argumentsFault(name: string, given: readonly Argument[]): string | undefined {
  const seen = new Set<string>();
  for (const argument of given) {
    const identity = `${isOwn(argument)} ${argument.key}`;
    if (seen.has(identity)) return `it gives ${argument.key} twice`;
    seen.add(identity);
  }
  return isRunCode(name) && !seen.has("true code") ? "it has no argument named code" : undefined;
}

/** The members of a JSON object, as text. Anything else has none. */
export function listMembers(json: string): Argument[] {
  try {
    const parsed: unknown = JSON.parse(json);
    if (typeof parsed !== "object" || parsed === null) return [];
    return Object.entries(parsed)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => ({ key, value: typeof value === "string" ? value : JSON.stringify(value) }));
  } catch {
    return [];
  }
}

export function isOwn({ key, input }: Argument): boolean {
  return !input && OWN_KEYS.includes(key);
}

function isRunCode(name: string): boolean {
  return /run_?code$/i.test(name);
}
