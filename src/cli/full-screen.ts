// The session on a capable terminal, from the first-run wizard to the hint on how to resume.

import { type Endpoint, findEndpoint, needsSetUp, withKey } from "#config/connection.ts";
import { findGuardSettings } from "#config/guard-settings.ts";
import { changeKey } from "#config/wizard/key-steps.ts";
import type { Conversation } from "#conversation/conversation.ts";
import { openLocalConversation } from "#platform/local/conversation.ts";
import { hostRuleWarnings } from "#platform/local/guard-status.ts";
import { printable } from "#text/printable.ts";
import { firstRunWizard, withWizard } from "#ui/terminal/commands/wizard.ts";
import type { Look } from "#ui/terminal/look.ts";
import { SessionScreen } from "#ui/terminal/session-screen.ts";
import { createTerminal, type Terminal } from "#ui/terminal/terminal.ts";
import type { Invocation, Setup } from "./invocation.ts";
import { imagesOf, sessionOf } from "./invocation.ts";
import { EXIT, stdout } from "./process.ts";
import { resumeCommand } from "./resume-command.ts";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"];

export async function fullScreen(invocation: Invocation, setup: Setup, prompt: string): Promise<number | "demo"> {
  const { flags, env } = invocation;
  const opening = { text: prompt, images: imagesOf(flags), check: flags.check };
  const terminal = createTerminal(setup.folders, env);
  const { display, dialogs, look } = terminal;
  const onSignal = (name: string) => {
    const meantForAnother = display.isLent && (name === "SIGINT" || name === "SIGQUIT");
    if (!meantForAnother) process.exit(EXIT.interrupted);
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    display.open();
    const endpoint = await chooseEndpoint(invocation, setup, terminal);
    if (endpoint === undefined) return EXIT.ok;
    if (endpoint === "demo") return "demo";
    const connection = withKey(endpoint, env);
    const conversation = await openLocalConversation({
      setup,
      connection,
      flags,
      ...sessionOf(invocation),
      approver: dialogs.approver,
    });
    const { provider } = conversation.status;
    process.on("exit", () => closeAndPrintResumeHint(conversation, invocation, provider, look));
    await new SessionScreen(terminal, conversation).run(opening, warningsOf(invocation, setup, look));
    return EXIT.ok;
  } finally {
    await display.close();
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}

/** Undefined when the user leaves. */
async function chooseEndpoint(
  { flags, env }: Invocation,
  { settings, folders: { config } }: Setup,
  { dialogs, look }: Terminal,
): Promise<Endpoint | "demo" | undefined> {
  const endpoint = findEndpoint(flags, env, settings, config);
  const asking = { dialogs, look, env, config };
  if (flags["ask-key"]) return withWizard(asking, (wizard) => changeKey(endpoint, wizard));
  return needsSetUp(endpoint) ? firstRunWizard({ ...asking, flags }) : endpoint;
}

/** The warnings that were printed at start-up, which the full screen now covers. */
function warningsOf({ flags, env }: Invocation, setup: Setup, look: Look): string[] {
  const { untrusted, settings, scopes } = setup;
  const warnings = untrusted.map((file) =>
    look.say({
      en: `${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`,
      zh: `${file} 的当前内容未被信任，只能收紧规则。请先审阅，再运行 cst-ptc trust。`,
    }),
  );
  warnings.push(...hostRuleWarnings(setup));
  findGuardSettings({ flags, env, settings, scopes }, (warning) => warnings.push(warning));
  return warnings;
}

function closeAndPrintResumeHint(
  conversation: Conversation,
  { flags, env }: Invocation,
  firstProvider: string,
  look: Look,
): void {
  const { status } = conversation;
  const wasUsed = conversation.history.turns().length > 0;
  conversation.close();
  if (!wasUsed) return;
  const command = resumeCommand(status, flags, env, firstProvider);
  const key = { en: "Add your --api-key, which is not kept.\n", zh: "请另加 --api-key，它不会被保存。\n" };
  const hint = { en: `To go on with this session: ${command}\n`, zh: `继续本会话：${command}\n` };
  stdout(printable(look.say(hint) + (flags["api-key"] ? look.say(key) : "")));
}
