// Which model answers, and how it is reached.
import { messageOf } from "../../../guards/errors.ts";
import { type Endpoint, lacksKey, withKey } from "../../config/connection.ts";
import type { Wizard } from "../../config/wizard/questions.ts";
import { PROTOCOLS, type Protocol } from "../../protocols/protocol.ts";
import { EFFORTS } from "../../providers/provider.ts";
import type { Choice } from "../dialogs/dialogs.ts";
import type { Words } from "../look.ts";
import { oneOf, WrongArguments } from "./arguments.ts";
import type { CommandContext, SlashCommand } from "./command.ts";

const LISTING_MS = 15_000;

/** It cannot be a provider's name. */
const SET_UP = "set up";

const KEY_STATES = {
  set: { en: "has a key", zh: "已有密钥" },
  missing: { en: "needs a key", zh: "需要密钥" },
  "not needed": { en: "needs no key", zh: "无需密钥" },
};

const PROTOCOL_WORDS: Record<Protocol, Words> = {
  "native-eos": { en: "the API's tool calls, run when the reply ends", zh: "原生工具调用，回复结束后执行" },
  "native-inc": { en: "the API's tool calls, each run once whole", zh: "原生工具调用，参数完整即执行" },
  ctl: { en: "frames in the text, with lengths", zh: "正文中的 CTL 帧，长度前缀" },
  "ctl-heredoc": { en: "frames in the text, with end tags", zh: "正文中的 CTL 帧，标签定界" },
  xml: { en: "MiniMax's XML in the text", zh: "正文中的 MiniMax XML" },
};

export const MODEL_COMMANDS: readonly SlashCommand[] = [
  {
    name: "model",
    usage: "[NAME]",
    help: { en: "Choose the model", zh: "切换模型" },
    async run(rest, context) {
      if (/\s/.test(rest)) throw new WrongArguments();
      const model = rest || (await pickModel(context));
      if (!model) return;
      context.conversation.model.set(model);
      noteModel(context);
    },
  },
  {
    name: "provider",
    usage: "[NAME]",
    help: { en: "Choose the provider", zh: "切换服务商" },
    async run(rest, context) {
      const name = rest ? providerNamed(rest, context) : await pickProvider(context);
      if (name && (await useProvider(name, context))) noteModel(context);
    },
  },
  {
    name: "key",
    help: { en: "Enter this provider's API key", zh: "输入或更换当前服务商的 API 密钥" },
    async run(_rest, context) {
      if (await askKey(context.conversation.model.endpoint(), context)) noteModel(context);
    },
  },
  {
    name: "effort",
    usage: `[${EFFORTS.join("|")}]`,
    help: { en: "Choose how hard the model thinks", zh: "切换推理强度" },
    words: EFFORTS,
    async run(rest, { conversation, dialogs, screen, look }) {
      const choices = EFFORTS.map((value) => ({ value, label: value, current: value === conversation.status.effort }));
      const title = look.say({ en: "Reasoning effort", zh: "推理强度" });
      const effort = rest ? oneOf(rest, EFFORTS) : await dialogs.pick(title, choices);
      if (!effort) return;
      conversation.model.setEffort(effort);
      screen.note(look.say({ en: `The effort is ${effort}.`, zh: `推理强度：${effort}。` }), "good");
    },
  },
  {
    name: "protocol",
    usage: "[NAME]",
    help: { en: "Choose how tool calls are carried", zh: "切换工具调用协议" },
    words: PROTOCOLS,
    async run(rest, { conversation, dialogs, screen, look }) {
      const choices = PROTOCOLS.map((value) => ({
        value,
        label: value,
        detail: look.say(PROTOCOL_WORDS[value]),
        current: value === conversation.status.protocol,
      }));
      const picked = rest || (await dialogs.pick(look.say({ en: "Protocol", zh: "协议" }), choices));
      if (!picked) return;
      conversation.model.setProtocol(picked);
      const { protocol } = conversation.status;
      screen.note(look.say({ en: `The protocol is ${protocol}.`, zh: `协议：${protocol}。` }), "good");
    },
  },
];

function noteModel({ conversation, screen, look }: CommandContext): void {
  const { model, provider } = conversation.status;
  screen.note(look.say({ en: `Using ${model} from ${provider}.`, zh: `正在使用 ${provider} 的 ${model}。` }), "good");
}

async function pickModel(context: CommandContext): Promise<string | undefined> {
  const { dialogs, look } = context;
  const closed = new AbortController();
  const title = look.say({ en: "Model (or type any name)", zh: "模型（也可直接输入名称）" });
  try {
    // All of them come late, so that their order is fixed. A name can be typed meanwhile.
    return await dialogs.pick(title, [], { more: modelChoices(context, closed.signal), other: (text) => text.trim() });
  } finally {
    closed.abort();
  }
}

async function modelChoices(
  { conversation, screen, look }: CommandContext,
  closed: AbortSignal,
): Promise<Choice<string>[]> {
  const { model, provider } = conversation.status;
  const own = conversation.config.setup.env.CST_MODELS?.match(/[^\s,]+/g) ?? [];
  const listed = await conversation.model
    .list(AbortSignal.any([closed, AbortSignal.timeout(LISTING_MS)]))
    .catch((error): string[] => {
      const failed = look.say({ en: "The API listed no models. ", zh: "API 没有返回模型列表。" });
      if (!closed.aborted) screen.note(failed + messageOf(error), "bad");
      return [];
    });
  const preset = conversation.config.setup.settings.providers.get(provider);
  const usual = (preset?.base === conversation.model.connection.base && preset.model) || model;
  return [...new Set([...own, ...listed, model, usual])].map((value) => ({
    value,
    label: value,
    detail: listed.includes(value) ? "(api)" : undefined,
    current: value === model,
  }));
}

function providerNamed(typed: string, { conversation, look }: CommandContext): string {
  const names = conversation.model.listProviders().map(({ name }) => name);
  if (names.includes(typed.toLowerCase())) return typed.toLowerCase();
  const unknown = {
    en: `There is no provider "${typed}". Use one of ${names.join(", ")}.`,
    zh: `没有名为“${typed}”的服务商。可选：${names.join(", ")}。`,
  };
  throw new Error(look.say(unknown));
}

function pickProvider({ conversation, dialogs, look }: CommandContext): Promise<string | undefined> {
  const choices = conversation.model.listProviders().map(({ name, model, key }) => ({
    value: name,
    label: name,
    detail: [look.say(KEY_STATES[key]), model].filter(Boolean).join(` ${look.glyph.dot} `),
    current: name === conversation.status.provider,
  }));
  const setUp = {
    value: SET_UP,
    label: look.say({ en: "Set up", zh: "设置" }),
    detail: look.say({ en: "another provider, or another address", zh: "其他服务商或其他地址" }),
  };
  return dialogs.pick(look.say({ en: "Provider", zh: "服务商" }), [...choices, setUp]);
}

/** False when the user backs out of a question. */
async function useProvider(name: string, context: CommandContext): Promise<boolean> {
  const endpoint = name === SET_UP ? undefined : context.conversation.model.endpoint(name);
  if (!endpoint?.model) {
    const { runWizard } = await import("../../config/wizard/wizard.ts");
    return connect((wizard) => runWizard(wizard, { provider: endpoint?.provider }), context);
  }
  if (lacksKey(endpoint)) return askKey(endpoint, context);
  context.conversation.model.setProvider(name);
  return true;
}

async function askKey(endpoint: Endpoint, context: CommandContext): Promise<boolean> {
  const { changeKey } = await import("../../config/wizard/key-steps.ts");
  return connect((wizard) => changeKey(endpoint, wizard), context);
}

async function connect(steps: (wizard: Wizard) => Promise<Endpoint>, context: CommandContext): Promise<boolean> {
  const { conversation, dialogs, screen, look } = context;
  const { env, folders } = conversation.config.setup;
  const { withWizard } = await import("./dialog-questions.ts");
  const note = (text: string) => screen.note(text);
  const endpoint = await withWizard({ dialogs, look, env, config: folders.config, note }, steps);
  if (endpoint) conversation.model.setConnection(withKey(endpoint, env));
  return endpoint !== undefined;
}
