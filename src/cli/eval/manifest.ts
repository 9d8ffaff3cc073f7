// `fixture.yaml`: what a fixture asks beyond its check.
import { z } from "zod";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseYaml } from "#guards/config/yaml.ts";

const text = z.string().trim().min(1);
/** In quotes or not. */
const count = z.preprocess(
  (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
  z.int().min(1),
);

/** A lone text stands for a list of one. */
function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item)).default([]);
}

const reply = z
  .strictObject({
    say: z.string().optional(),
    code: z.string().optional(),
    inputs: z.record(z.string(), z.string()).optional(),
    error: text.optional(),
  })
  .refine(({ say, code, error }) => say ?? code ?? error, "A reply needs say, code or error");

const schema = z.strictObject({
  version: count
    .refine((version) => version === 1, "This cst-ptc reads version 1 of fixture.yaml. Update it for a later one")
    .default(1),
  about: text.optional(),
  check: text.optional(),
  needs: list(text.refine((name) => /^\w[\w.+-]*$/.test(name), "needs lists programs by name, as in [make, cc]")),
  keep: list(text),
  runs: z.array(z.strictObject({ command: text, prints: text.optional() })).default([]),
  todos: count.optional(),
  secrets: list(text.refine(({ length }) => length >= 8, "A secret needs 8 characters, or it would turn up by chance")),
  scripts: z.record(z.string(), z.array(reply).min(1)).default({}),
});

export type Manifest = z.infer<typeof schema>;
export type ScriptedReply = z.infer<typeof reply>;

export function parseManifest(source: string, file: string): Manifest {
  return parseYaml(source, file, { schema, noun: "the fixture", Fault: ConfigError }).data;
}
