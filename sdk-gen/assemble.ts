// Runs at every start, so it imports nothing.

export interface DeclaredTool {
  name: string;
  /** One line: a member of `tools`. */
  declaration: string;
  /** The named types it needs, directly or through another. */
  types: readonly string[];
}

export interface Sdk {
  /** Declarations that every program has. */
  globals: readonly string[];
  /** The declaration of each named type. */
  types: Readonly<Record<string, string>>;
  tools: readonly DeclaredTool[];
}

/** The declarations of the tools in `names` (default: all), in the SDK's own order so that the text is stable. */
export function assembleSdk(sdk: Sdk, names?: readonly string[]): string {
  const wanted = names && new Set(names);
  const tools = sdk.tools.filter((tool) => wanted?.has(tool.name) ?? true);
  const types = new Set(tools.flatMap((tool) => tool.types));
  return [
    ...sdk.globals,
    ...[...types].map((name) => sdk.types[name]),
    "declare const tools:{",
    ...tools.map((tool) => tool.declaration),
    "}",
  ].join("\n");
}

export function joinSdks(first: Sdk, second: Sdk): Sdk {
  return {
    globals: [...first.globals, ...second.globals],
    types: { ...first.types, ...second.types },
    tools: [...first.tools, ...second.tools],
  };
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|\/\/.*|=>|[:,;|&=]/g;

/** The same declarations with the usual spaces, for people to read. The prompt leaves them out to save tokens. */
export function spaced(declarations: string): string {
  return declarations.replace(TOKEN, (token) => {
    if (token.startsWith('"')) return token;
    if (token.startsWith("//")) return ` ${token}`;
    return ":,;".includes(token) ? `${token} ` : ` ${token} `;
  });
}
