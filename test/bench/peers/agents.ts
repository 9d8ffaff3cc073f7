// How each agent is pointed at a scripted model, and how it reads, edits and runs a command in its own tools.
// Each keeps its defaults: cst-ptc its guards, sandbox, type check and undo, and Codex its sandbox. pi has none of these.
import { EXECUTABLE } from "../../support/executable.ts";
import { KEY } from "../../support/model.ts";

/** By default, cst-ptc changes nothing before it has a goal. */
const GOAL = 'await tools.create_goal({ objective: "Count to five", todos: ["Count"] });\n';
const program = (tool, args, first = "") => [
  "run_code",
  { code: `${first}return await tools.${tool}(${JSON.stringify(args)})` },
];
const codexCommand = (cmd) => ["exec_command", { cmd }];

export const AGENTS = {
  "cst-ptc": {
    command: (base, prompt) => [...EXECUTABLE, "--headless", "--api-base", base, "--api-key", KEY, "-m", "m", prompt],
    read: (path) => program("read_file", { path }, GOAL),
    edit: (path, before, after) => program("edit_file", { path, old_string: before, new_string: after }),
    run: (command) => program("run_shell", { command }),
  },
  pi: {
    npm: "@earendil-works/pi-coding-agent@1.10.0",
    command: (_, prompt) => ["pi", "--provider", "scripted", "--model", "m", "--print", prompt],
    env: { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" },
    home: (baseUrl) => ({
      ".pi/agent/models.json": JSON.stringify({
        providers: { scripted: { api: "openai-completions", baseUrl, apiKey: KEY, models: [{ id: "m" }] } },
      }),
    }),
    read: (path) => ["read", { path }],
    edit: (path, before, after) => ["edit", { path, edits: [{ oldText: before, newText: after }] }],
    run: (command) => ["bash", { command }],
  },
  Codex: {
    npm: "@openai/codex@0.177.3",
    command: (_, prompt) => ["codex", "exec", "--sandbox", "workspace-write", prompt],
    env: { SCRIPTED_KEY: KEY },
    home: (base) => ({
      ".codex/config.toml": `model = "m"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${base}", wire_api = "responses", env_key = "SCRIPTED_KEY" }
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
`,
    }),
    read: (path) => codexCommand(`cat ${path}`),
    edit: (path, before, after) =>
      codexCommand(
        `apply_patch <<'PATCH'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch\nPATCH`,
      ),
    run: codexCommand,
  },
};
