// Which model answers, and how it is spoken to.
import { messageOf } from "#guards/errors.ts";
import { PROTOCOLS, type Protocol } from "#model/protocols/protocol.ts";
import { EFFORTS } from "#model/providers/provider.ts";
import type { Words } from "#text/words.ts";
import { type Command, type CommandContext, type Outcome, oneOf } from "./command.ts";
import type { Choices } from "./result.ts";

const LISTING_MS = 15_000;

const PROTOCOL_WORDS: Record<Protocol, Words> = {
  "native-eos": { en: "the API's tool calls, run when the reply ends", zh: "原生工具调用，回复结束后执行" },
  "native-inc": { en: "the API's tool calls, each run once whole", zh: "原生工具调用，参数完整即执行" },
  ctl: { en: "frames in the text, with lengths", zh: "正文中的 CTL 帧，长度前缀" },
  "ctl-heredoc": { en: "frames in the text, with end tags", zh: "正文中的 CTL 帧，标签定界" },
  xml: { en: "MiniMax's XML in the text", zh: "正文中的 MiniMax XML" },
};

export const MODEL_COMMANDS: readonly Command[] = [
  {
    name: "model",
    usage: "[NAME]",
    help: { en: "Choose the model", zh: "切换模型" },
    needs: "model",
    run(rest, context) {
      if (!rest) {
        const title = context.say({ en: "Model (or type any name)", zh: "模型（也可直接输入名称）" });
        // All of them come late, so that their order is fixed. A name can be typed meanwhile.
        return {
          type: "choices",
          title,
          choices: [],
          other: "/model",
          fetch: (signal) => fetchModels(context, signal),
        };
      }
      context.model.set(rest);
      return modelInUse(context);
    },
  },
  {
    name: "effort",
    usage: `[${EFFORTS.join("|")}]`,
    help: { en: "Choose how hard the model thinks", zh: "切换推理强度" },
    needs: "model",
    words: EFFORTS,
    run(rest, { conversation: { status }, model, say }) {
      const choices = EFFORTS.map((label) => ({ line: `/effort ${label}`, label, current: label === status.effort }));
      if (!rest) return { type: "choices", title: say({ en: "Reasoning effort", zh: "推理强度" }), choices };
      const effort = oneOf(rest, EFFORTS);
      model.setEffort(effort);
      return { en: `The effort is ${effort}.`, zh: `推理强度：${effort}。`, tone: "good" };
    },
  },
  {
    name: "protocol",
    usage: "[NAME]",
    help: { en: "Choose how tool calls are carried", zh: "切换工具调用协议" },
    needs: "model",
    words: PROTOCOLS,
    run(rest, { conversation, model, say }) {
      if (rest) model.setProtocol(rest);
      const { protocol } = conversation.status;
      if (rest) return { en: `The protocol is ${protocol}.`, zh: `协议：${protocol}。`, tone: "good" };
      const choices = PROTOCOLS.map((label) => ({
        line: `/protocol ${label}`,
        label,
        detail: say(PROTOCOL_WORDS[label]),
        current: label === protocol,
      }));
      return { type: "choices", title: say({ en: "Protocol", zh: "协议" }), choices };
    },
  },
];

export function modelInUse({ conversation }: CommandContext): Outcome {
  const { model, provider } = conversation.status;
  return { en: `Using ${model} from ${provider}.`, zh: `正在使用 ${provider} 的 ${model}。`, tone: "good" };
}

async function fetchModels(
  { conversation, model, config, say }: CommandContext<"model">,
  closed?: AbortSignal,
): Promise<Pick<Choices, "choices" | "problem">> {
  const { model: current, provider } = conversation.status;
  const own = config?.setup.env.CST_MODELS?.match(/[^\s,]+/g) ?? [];
  const late = AbortSignal.timeout(LISTING_MS);
  let problem: string | undefined;
  const listed = await model.list(closed ? AbortSignal.any([closed, late]) : late).catch((error): string[] => {
    problem = say({ en: "The API listed no models. ", zh: "API 没有返回模型列表。" }) + messageOf(error);
    return [];
  });
  const preset = config?.setup.settings.providers.get(provider);
  const usual = (preset?.base === model.connection.base && preset.model) || current;
  const choices = [...new Set([...own, ...listed, current, usual])].map((label) => ({
    line: `/model ${label}`,
    label,
    detail: listed.includes(label) ? "(api)" : undefined,
    current: label === current,
  }));
  return { choices, problem };
}
