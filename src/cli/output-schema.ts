import type { AnswerSchema } from "#agent/context/answer-schema.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";

export async function readOutputSchema(path: string | undefined): Promise<AnswerSchema | undefined> {
  if (path === undefined) return undefined;
  const text = readTextFile(path);
  if (text === undefined) throw new ConfigError(`There is no file ${path}. Give --output-schema a JSON Schema file.`);
  const { AnswerSchema } = await import("#agent/context/answer-schema.ts");
  try {
    return new AnswerSchema(JSON.parse(text));
  } catch (error) {
    throw new ConfigError(`${path} is not a usable JSON Schema: ${messageOf(error)}. Mend it, or give another.`);
  }
}
