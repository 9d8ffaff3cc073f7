// Checks a turn's answer against a JSON Schema.
import type { Validator } from "@cfworker/json-schema";
import { messageOf } from "#guards/errors.ts";
import { validatorFor } from "./schema-check.ts";

/** `json` is on one line, with its numbers as the model wrote them. */
export type ParsedAnswer = { json: string } | { errors: string[] };

const MOST_ERRORS = 20;
const LONGEST_ERROR = 400;
const FENCED = /^ *```[^\n`]*\n([\s\S]*?)```[ \t\r]*$/gm;

export class AnswerSchema {
  /** What the model is told. */
  readonly terms: string;
  readonly #validator: Validator;

  /** Throws, saying why, when `schema` is not one. */
  constructor(schema: unknown) {
    this.#validator = validatorFor(schema);
    this.terms = `Your final answer must be JSON alone, with no other words, and must fit this JSON Schema:\n${JSON.stringify(schema)}`;
  }

  read(answer: string): ParsedAnswer {
    const text = unfenced(answer.trim());
    let errors: string[];
    try {
      errors = this.#errorsOf(JSON.parse(text));
    } catch (error) {
      return { errors: [`It cannot be read as JSON: ${messageOf(error).slice(0, LONGEST_ERROR)}`] };
    }
    if (errors.length > 0) return { errors };
    // No JSON string holds a line break, so only the layout goes.
    const lines = text.split(/[\r\n]/).map((line) => line.trim());
    return { json: lines.join("") };
  }

  #errorsOf(value: unknown): string[] {
    const { valid, errors } = this.#validator.validate(value);
    if (valid) return [];
    const lines = errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`.slice(0, LONGEST_ERROR));
    const more = lines.length > MOST_ERRORS ? [`(and ${lines.length - MOST_ERRORS} more)`] : [];
    return [...lines.slice(0, MOST_ERRORS), ...more];
  }
}

/** With several fenced blocks, which of them is the answer would be a guess. */
function unfenced(answer: string): string {
  const blocks = [...answer.matchAll(FENCED)];
  const inside = blocks.length === 1 ? blocks[0]?.[1] : /^```(?:json)?(.*)```$/i.exec(answer)?.[1];
  return inside?.trim() ?? answer;
}
