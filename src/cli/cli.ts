import { ConfigError } from "#guards/config/config-error.ts";
import { PolicyError } from "#guards/policy/policy.ts";
import { LogError } from "#log/log.ts";
import { version } from "#package.json";
import { FLAG_HINTS } from "#platform/local/hints.ts";
import { hinted } from "#text/error-codes.ts";
import { COMMANDS } from "./commands.ts";
import { NO_ID, parseCommandLine } from "./flags.ts";
import { complain, EXIT, stdout } from "./process.ts";
import { refuseUnreadFlags } from "./unread-flags.ts";

export async function main(args: readonly string[]): Promise<never> {
  const crash = (error: unknown): never => {
    const configuration = [ConfigError, PolicyError, LogError].some((kind) => error instanceof kind);
    complain(hinted(error, FLAG_HINTS));
    if (process.env.CST_DEBUG) console.error(error);
    process.exit(configuration ? EXIT.usage : EXIT.error);
  };
  process.on("uncaughtException", crash).on("unhandledRejection", crash);
  process.exit(await start(args).catch(crash));
}

async function start(args: readonly string[]): Promise<number> {
  const line = parseCommandLine(args);
  const { flags, words } = line;
  // Any other words after "help" are a prompt.
  const isTopic = (word = ""): boolean => word === "all" || word === "settings" || COMMANDS.has(word);
  const asked = words[0] === "help" && (words.length === 1 || (words.length === 2 && isTopic(words[1])));
  const help = flags.help || asked;
  const isPrompt = flags.headless && COMMANDS.get(words[0] ?? "")?.promptWhenHeadless;
  refuseUnreadFlags(isPrompt ? { ...line, words: [] } : line, Boolean(help || flags.version));
  if (help || flags.version) {
    stdout(help ? (await import("./help.ts")).helpText(words[asked ? 1 : 0]) : `cst-ptc ${version}\n`);
    return EXIT.ok;
  }
  const { env } = process;
  if (flags.config !== undefined || env.CST_CONFIG_FILE)
    (await import("#config/settings.ts")).nameSettingsFile(flags.config, words[0] === "setup");
  if (flags.worktree !== undefined)
    Object.assign(flags, {
      workspace: await (await import("./worktree.ts")).worktreeFolder(flags.worktree, { flags, env }),
    });
  if (flags["list-sessions"]) return (await import("./sessions.ts")).sessions({ flags, words: [], env });
  if (flags["demo-ctl"]) return (await import("./demo-ctl.ts")).demoCtl({ flags, words, env });
  const command = COMMANDS.get(words[0] ?? "");
  if (flags.resume === NO_ID && (command || flags.headless || flags.json))
    throw new ConfigError("--resume needs a value here: --resume ID. cst-ptc sessions lists them.");
  if (command && !isPrompt) return (await command.load())({ flags, words: words.slice(1), env });
  if (flags.headless || flags.json) return (await import("./headless.ts")).headless({ flags, words, env });
  if (flags["output-schema"]) throw new ConfigError("--output-schema is for one answer. Add --headless.");
  return (await import("./interactive.ts")).interactive({ flags, words, env });
}
