import { ConfigError } from "#guards/config/config-error.ts";
import type { Invocation } from "../invocation.ts";
import { stdout } from "../process.ts";

/** `cst-ptc guard ACTION`: the guard chain alone. */
export async function guard({ words: [action, ...words], ...rest }: Invocation): Promise<number> {
  const invocation = { ...rest, words };
  switch (action) {
    case "check":
      return words.length > 0
        ? (await import("./explain.ts")).explain(invocation)
        : (await import("./check.ts")).check(invocation);
    case "test":
      return (await import("./test.ts"))[invocation.flags.session ? "replay" : "testPolicy"](invocation);
    case "schema":
      stdout(`${JSON.stringify((await import("#guards/policy/schema.ts")).policyJsonSchema(), null, 2)}\n`);
      return 0;
    case "hook":
      return (await import("./hook.ts")).hook(invocation);
    case "exec":
      return (await import("./exec.ts")).exec(invocation);
    case "install":
    case "uninstall":
      return (await import("./install.ts"))[action](invocation);
    case "goal":
    case "todo":
      return (await import("./hook-commands.ts")).plan(action, invocation);
    case "log":
      return (await import("./hook-commands.ts")).log(invocation);
    case "mcp":
      return (await import("./mcp.ts")).guardMcp(invocation);
    case "serve":
      return (await import("./serve.ts")).guardServe(invocation);
    case "import":
      return (await import("./import.ts")).importRules(invocation);
    default:
      throw new ConfigError(
        `guard ${action ? `cannot "${action}"` : "needs an action"}. Use guard check, test, schema, exec, hook, install, uninstall, goal, todo, log, mcp, serve or import.`,
      );
  }
}
