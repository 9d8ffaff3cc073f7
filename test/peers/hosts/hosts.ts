// How each real host is started. Each function plays `steps`, and gives what the model was told after each of them.
import { installed } from "../installed.ts";
import { BASE } from "./isolated.ts";

function outcome(requests, lastTurn) {
  return { told: requests.slice(1).map((request) => JSON.stringify(lastTurn(request))) };
}

export async function claudeCode(place, steps, flags = ["--allowedTools", "Bash,Write,Edit,Skill,Grep,Read"]) {
  const executable = installed("@anthropic-ai/claude-code", "2.1.358", "claude");
  const env = { ANTHROPIC_BASE_URL: BASE, ANTHROPIC_API_KEY: "none", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  const argv = [executable, "-p", "Tidy up", "--permission-mode", "default", ...flags];
  const since = ({ messages }) => messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return outcome(await place.drive(argv, steps, env), since);
}

export async function gemini(place, steps) {
  const executable = installed("@google/gemini-cli", "0.72.0", "gemini");
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
  };
  place.write({ "../home/.gemini/settings.json": JSON.stringify(settings) });
  const env = { GOOGLE_GEMINI_BASE_URL: BASE, GEMINI_API_KEY: "none", GEMINI_CLI_TRUST_WORKSPACE: "true" };
  const requests = await place.drive([executable, "-p", "Tidy up", "--yolo", "-m", "gemini-2.5-pro"], steps, env);
  return outcome(requests, ({ contents }) => contents.at(-1));
}

/** A person trusts a new hook in /hooks, for which `exec` has no screen. With Codex's sandbox off, only the hook can refuse. */
const UNCONFINED = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"];

export async function codex(place, steps, flags = UNCONFINED) {
  const executable = installed("@openai/codex", "0.177.3", "codex");
  place.write({
    "../home/.codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "${BASE}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
  });
  const requests = await place.drive([executable, "exec", ...flags, "Tidy up"], steps, { SCRIPTED_KEY: "none" });
  return outcome(requests, ({ input }) => input.at(-1));
}
