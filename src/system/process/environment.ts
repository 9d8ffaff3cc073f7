import { wildcards } from "#guards/policy/wildcards.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const MODEL_VENDORS = `CST MINIMAX DEEPSEEK OPENAI CODEX ANTHROPIC CLAUDE OPENROUTER GEMINI GOOGLE MISTRAL GROQ XAI
  TOGETHER FIREWORKS CEREBRAS MOONSHOT KIMI DASHSCOPE QWEN ZHIPUAI ZAI COHERE PERPLEXITY DEEPINFRA`.split(/\s+/);
const MODEL_KEY = new RegExp(`(^|_)(${MODEL_VENDORS.join("|")})_(\\w+_)?(KEY|O?AUTH_TOKEN)$`, "i");

/** Shorter ones are placeholders such as "none", which other variables may well contain. */
const SHORTEST_KEY = 8;

/** What a command inherits: all but the `denied` names, and model keys, known by name or by holding one of `keys`. */
export function commandEnvironment(
  env: Environment,
  keys: readonly string[],
  denied: readonly string[] = [],
): Record<string, string> {
  const deniedName = wildcards(denied, "i");
  const secrets = keys.filter((key) => key.length >= SHORTEST_KEY);
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (
      value === undefined ||
      MODEL_KEY.test(name) ||
      deniedName.test(name) ||
      secrets.some((key) => value.includes(key))
    )
      continue;
    kept[name] = value;
  }
  // Nobody is at a command's keyboard: a pager or a password prompt could only wait for the time-out.
  return { ...kept, GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true", GIT_PAGER: "cat", PAGER: "cat" };
}

/** Without the names that have no value. */
export function defined(env: Environment): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
