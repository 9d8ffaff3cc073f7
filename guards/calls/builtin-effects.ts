// The effects of cst-ptc's own tools, for hosts that use their names. Those that a tool gives as a list come from its
// definition. The others need code, which a test ties to the tools; a tool that is in neither counts as unknown.
import { z } from "zod";
import type { Effect } from "../effect.ts";
import { TOOL_FACTS } from "../generated/tools.ts";
import { patchEffects } from "../patch/parse.ts";
import { effectsOnPaths, type PathEffect } from "../tool-facts.ts";
import { argvOf, effectOfRun, lineOrArgv, needsShell } from "./argv.ts";
import { conform } from "./read-call.ts";

type Mapper = (args: unknown) => Effect[];

/** Only the arguments that the effects are made of must be there. */
function from<Shape extends z.ZodRawShape>(shape: Shape, map: (args: z.infer<z.ZodObject<Shape>>) => Effect[]): Mapper {
  const schema = z.object(shape);
  return (args) => map(conform(schema, args, "args"));
}

/** Models send null for what they leave out. */
function optional<Value>(schema: z.ZodType<Value>) {
  return schema.nullish().transform((value) => value ?? undefined);
}

const path = z.string().min(1);
const text = optional(z.string());
const words = optional(z.array(z.string()));
const launch = { cwd: text, network: optional(z.boolean()) };

function fromList(effects: readonly PathEffect[]): Mapper {
  if (effects.length === 0) return () => [];
  const shape = Object.fromEntries(effects.map(({ argument, otherwise }) => [argument, otherwise ? text : path]));
  return from(shape, (args) => effectsOnPaths(effects, args));
}

const LISTED = Object.entries(TOOL_FACTS).flatMap(([name, { pathEffects }]) =>
  pathEffects ? [[name, fromList(pathEffects)] as const] : [],
);

const terminal = from(
  { action: z.string(), session_id: text, command: text, args: words, input: text, ...launch },
  ({ action, session_id, command = "", args = [], input, cwd, network }) => {
    if (action !== "exec") return [];
    const typed: Effect[] = input ? [{ kind: "command", line: input.replaceAll("\r", "\n"), cwd }] : [];
    if (session_id && !command) return typed;
    if (args.length === 0 && needsShell(command)) return [{ kind: "command", line: command, cwd, network }, ...typed];
    return [{ kind: "program", argv: argvOf(command, args), cwd, network }, ...typed];
  },
);

export const BUILTIN_EFFECTS: ReadonlyMap<string, Mapper> = new Map(
  Object.entries({
    ...Object.fromEntries(LISTED),
    apply_patch: from({ patch: z.string() }, ({ patch }) => patchEffects(patch)),
    diagnostics: from({ paths: words }, ({ paths = ["."] }) => paths.map((path) => ({ kind: "read", path }))),
    run_shell: from({ command: z.string(), ...launch }, ({ command, cwd, network }) => [
      { kind: "command", line: command, cwd, network },
    ]),
    run_command: from({ command: z.string(), args: words, ...launch }, ({ command, args, cwd, network }) => [
      effectOfRun(lineOrArgv(command, args), cwd, network),
    ]),
    terminal_session: terminal,
    web_fetch: from({ url: z.url({ protocol: /^https?$/ }) }, ({ url }) => [{ kind: "fetch", url: new URL(url).href }]),
    web_search: (): Effect[] => [{ kind: "network", what: "a web search" }],
  }),
);
