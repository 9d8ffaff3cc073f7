// The limits, tools and context settings of a session.
import { join } from "node:path";
import type { CompactionSettings } from "#agent/context/context.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import type { Protocol } from "#model/protocols/protocol.ts";
import type { Limits } from "#runner/program.ts";
import type { TypecheckMode } from "#runner/type-checker.ts";
import type { Environment } from "#system/process/environment.ts";
import { givenSetting, setting, settingsFile } from "./settings.ts";
import { chooseToolSet, type ToolSet } from "./tools.ts";

export interface Tuning extends ToolSet {
  /** Absent unless the user gives one. */
  maxSteps?: number;
  /** Bytes that the model is told of one program. Without it, the window decides. */
  outputCap?: number;
  shellSeconds: number;
  /** How many run at once. */
  attempts: number;
  /** The cap on the undo history. */
  historyMegabytes?: number;
  typecheck: TypecheckMode;
  protocol: Protocol;
  /** The window, in place of the model's own. */
  contextTokens?: number;
  /** Tokens that one run may spend. */
  tokenBudget?: number;
  /** US dollars that one run may spend. */
  costBudget?: number;
  context: {
    /** In place of the built-in instructions. */
    systemPrompt?: string;
    compaction: CompactionSettings;
    notes: boolean;
    /** Whether the model is told the folder, the date and the like. */
    environment: boolean;
  };
  limits: Limits;
}

/** `config` is the user's folder. Without it, no file is read. */
export function findTuning(flags: object, env: Environment, config?: string): Tuning {
  const places = { flags, env, file: config ? settingsFile(config) : {} };
  const prompt = (name: string): string | undefined =>
    (config && readTextFile(join(config, "prompts", name))?.trim()) || undefined;
  return {
    maxSteps: setting("max_steps", places),
    outputCap: setting("tool_output_cap", places),
    shellSeconds: setting("shell_timeout", places),
    attempts: setting("attempts", places),
    typecheck: setting("typecheck", places),
    protocol: setting("protocol", places),
    ...chooseToolSet(setting("tools", places) ?? "default"),
    historyMegabytes: setting("history_size", places),
    contextTokens: setting("context_tokens", places),
    tokenBudget: setting("token_budget", places),
    costBudget: setting("cost_budget", places),
    context: {
      systemPrompt: prompt("system.md"),
      compaction: {
        auto: setting("auto_compact", places),
        images: setting("compact_images", places),
        prompt: prompt("compaction.md"),
        compactRatio: givenSetting("compact_ratio", places),
        safetyRatio: givenSetting("safety_ratio", places),
        keepRatio: givenSetting("keep_ratio", places),
        toolOutputRatio: givenSetting("tool_output_ratio", places),
      },
      notes: !setting("no_project_notes", places),
      environment: !setting("no_environment", places),
    },
    limits: {
      seconds: setting("program_timeout", places),
      memoryMb: setting("program_memory", places),
      calls: setting("program_calls", places),
      valueMb: setting("program_value_size", places),
    },
  };
}
