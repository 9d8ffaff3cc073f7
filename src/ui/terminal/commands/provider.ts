// The commands that may ask for a key. They need dialogs, which keep it off the screen.
import { type Endpoint, isIncomplete, lacksKey, withKey } from "#config/connection.ts";
import { changeKey } from "#config/wizard/key-steps.ts";
import type { Wizard } from "#config/wizard/questions.ts";
import { runWizard } from "#config/wizard/wizard.ts";
import type { Command, CommandContext, Outcome } from "#conversation/commands/command.ts";
import { modelInUse } from "#conversation/commands/models.ts";
import { type WizardContext, withWizard } from "./wizard.ts";

type Context = CommandContext<"model">;

/** The value of the extra choice. It holds a space, so it cannot be a provider's name. */
const SET_UP = "set up";

const KEY_STATES = {
  set: { en: "has a key", zh: "已有密钥" },
  missing: { en: "needs a key", zh: "需要密钥" },
  "not needed": { en: "needs no key", zh: "无需密钥" },
};

export function providerCommands(setup: WizardContext): Command[] {
  async function connect(steps: (wizard: Wizard) => Promise<Endpoint>, context: Context): Promise<Outcome> {
    const endpoint = await withWizard(setup, steps);
    if (!endpoint) return undefined;
    context.model.setConnection(withKey(endpoint, setup.env));
    return modelInUse(context);
  }
  return [
    {
      name: "provider",
      usage: "[NAME]",
      help: { en: "Choose the provider", zh: "切换服务商" },
      needs: "model",
      async run(rest, context) {
        const name = rest ? providerNamed(rest, context) : await pickProvider(setup, context);
        if (!name) return undefined;
        const endpoint = name === SET_UP ? undefined : context.model.endpoint(name);
        if (!endpoint || isIncomplete(endpoint))
          return connect((wizard) => runWizard(wizard, { provider: endpoint?.provider }), context);
        if (lacksKey(endpoint)) return connect((wizard) => changeKey(endpoint, wizard), context);
        context.model.setProvider(name);
        return modelInUse(context);
      },
    },
    {
      name: "key",
      help: { en: "Enter this provider's API key", zh: "输入或更换当前服务商的 API 密钥" },
      needs: "model",
      run: (_rest, context) => connect((wizard) => changeKey(context.model.endpoint(), wizard), context),
    },
  ];
}

function providerNamed(typed: string, { model, say }: Context): string {
  const names = model.listProviders().map(({ name }) => name);
  if (names.includes(typed.toLowerCase())) return typed.toLowerCase();
  const unknown = {
    en: `There is no provider "${typed}". Use one of ${names.join(", ")}.`,
    zh: `没有名为“${typed}”的服务商。可选：${names.join(", ")}。`,
  };
  throw new Error(say(unknown));
}

function pickProvider(
  { dialogs }: WizardContext,
  { conversation, model, say, glyph }: Context,
): Promise<string | undefined> {
  const choices = model.listProviders().map(({ name, model, key }) => ({
    value: name,
    label: name,
    detail: [say(KEY_STATES[key]), model].filter(Boolean).join(` ${glyph.dot} `),
    current: name === conversation.status.provider,
  }));
  const setUp = {
    value: SET_UP,
    label: say({ en: "Set up", zh: "设置" }),
    detail: say({ en: "another provider, or another address", zh: "其他服务商或其他地址" }),
  };
  return dialogs.pick(say({ en: "Provider", zh: "服务商" }), [...choices, setUp]);
}
