// Reading the fields of a host's event. What is needed and missing is an error, which blocks the call.
import { type Fields, fieldsOf } from "#guards/fields.ts";

export interface ToolUse {
  /** As the host names it. */
  name: string;
  input: Fields;
  /** For an MCP tool that the host names otherwise: `mcp__server__tool`. */
  mcpName?: string;
}

/** The first of these fields that holds some text. Hosts rename their fields between versions. */
export function optionalText(fields: Fields, ...names: string[]): string | undefined {
  return names.map((name) => fields[name]).find((value): value is string => typeof value === "string" && value !== "");
}

export function text(fields: Fields, ...names: string[]): string {
  const found = optionalText(fields, ...names);
  if (found === undefined) throw new Error(`The event has no text in ${names.join(" or ")}.`);
  return found;
}

export function texts(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

export function parseEvent(json: string): Fields {
  const event = fieldsOf(json);
  if (Object.keys(event).length > 0) return event;
  throw new Error("Standard input is not a hook event. The host should send one JSON object.");
}

export function namedToolUse(event: Fields): ToolUse {
  return { name: text(event, "tool_name"), input: fieldsOf(event.tool_input) };
}

/** Undefined when the result states none. */
export function exitCodeIn(result: Fields): unknown {
  return result.exit_code ?? result.exitCode;
}
