// What a provider's refusal means, by its status and its words: whether to ask again, and what the user can do.
import type { ErrorCode } from "#text/error-codes.ts";
import type { ProviderError } from "./provider.ts";

export interface Diagnosis {
  kind: ProviderError["kind"];
  reason?: ProviderError["reason"];
  /** One sentence. */
  cure: string;
  code?: ErrorCode;
}

const anyOf = (...wordings: string[]): RegExp => new RegExp(wordings.join("|"), "i");

const OVERFLOW = anyOf(
  "context[_ ]?(length|window|size)[_ ]?(is |has been )?exceed",
  "(exceed|longer than|greater than).{0,40}context[_ ](length|window|size|limit)",
  "(exceed|longer than).{0,20}maximum (allowed )?(input|model) length",
  "maximum (context|prompt) length",
  "(prompt|input)( is)? too long",
  "prompt exceeds max",
  "(input|prompt) token count.{0,40}exceeds",
  "input tokens exceed",
  "but the configured context size is",
  "exceeded model token limit",
  "token limit exceeded",
  "too many (input )?tokens",
  "reduce the length of the messages",
  "range of input length",
  "\\brequest_too_large\\b",
  "decoded body exceeds",
);
/** A limit on tokens a minute may be worded like a full context. */
const THROTTLED = anyOf("rate[_ ]limit", "throttl", "too many requests");
const OVERLOADED = anyOf("overloaded", "at capacity", "high demand");
/** llama.cpp answers 500 to some requests that it will never take. */
const PERMANENT_500 = anyOf("input is not supported", "requires --jinja", "jinja exception");
const SPENT = anyOf(
  "insufficient[_ ](quota|balance|credits|funds)",
  "exceeded[_ ](your )?current[_ ]quota",
  "credit balance is too low",
  "billing_(error|hard_limit|not_active)",
  "usage[_ ]limit[_ ](reached|exceeded)",
  "(spend|spending|usage) limits? (has|have) been reached|reached your .{0,30}(usage|spend) limit",
  "per[- ]?day",
  "余额不足",
);
/** Gemini words a limit on each minute as a spent quota. */
const PER_MINUTE_QUOTA = /per[- ]?minute/i;
/** Gemini and xAI answer a bad key with 400, Bedrock an expired one with 403, and MiniMax either with 200. */
const BAD_KEY = anyOf(
  "(invalid|incorrect)[_ ](x-)?api.key",
  "api.key.(not valid|invalid|expired)",
  "login fail",
  "token.{0,30}expired|expired.?token",
);
const BAD_SIGNATURE = anyOf(
  "signature.{0,30}thinking|thinking.{0,30}signature",
  "redacted_thinking",
  "thought.signature",
  "encrypted.content.{0,80}(verified|decrypt)|(invalid|decrypt).{0,30}encrypted.content",
  "required.{0,12}(reasoning|following).{0,2}item",
);
const ASKS_FOR_RESPONSES = /(use|only supported in|only available (in|on|via)).{0,10}(v1\/responses|responses api)/i;

/** For a request that was understood and refused. The first that matches applies. */
const CURES: readonly (Omit<Diagnosis, "kind"> & { words: RegExp })[] = [
  {
    words: BAD_SIGNATURE,
    reason: "signature",
    cure: "Choose another model, which is not sent this reasoning, or start a new session.",
    code: "model",
  },
  { words: ASKS_FOR_RESPONSES, cure: "Use the responses wire for this model.", code: "wire" },
  {
    words: /jinja exception/i,
    cure: "Start the server with a chat template that takes tool calls, or choose a text protocol.",
    code: "protocol",
  },
  {
    words: anyOf("--jinja", "enable-auto-tool-choice"),
    cure: "Start the server with the option that it names, or choose a text protocol.",
    code: "protocol",
  },
  {
    words: anyOf(
      "(not|n't|no endpoints.{0,20}) support.{0,12}(tool|function)",
      "(tools?|function) ?(use|call\\w*)?.{0,8}not supported",
    ),
    cure: "Choose a model that can call tools, or a text protocol.",
    code: "protocol",
  },
  {
    words: anyOf("must be verified", "not (have|been granted) access", "(country|region|location).{0,40}not supported"),
    cure: "Get access from the provider, or choose another model.",
    code: "model",
  },
  {
    words: anyOf(
      "model.{0,80}(not.found|not exist|decommissioned|deprecated)",
      "(invalid|unknown|no such|not a valid) model",
    ),
    cure: "Check the model's name.",
    code: "model",
  },
  {
    words: anyOf(
      "content.(management.)?(policy|filter)",
      "usage polic",
      "flagged",
      "inappropriate content",
      "sensitive",
    ),
    cure: "Reword the request, or take back the turn that brought in what the provider objects to.",
  },
  {
    words: anyOf("max_(completion_|output_)?tokens"),
    cure: "Set max_tokens or max_tokens_field for this provider in the settings to what it asks for.",
  },
  {
    words: anyOf(
      "(unknown|unrecognized|unsupported|unexpected) (request )?(argument|parameter|field|name|keyword)",
      "extra (inputs|fields)",
      "property .{0,40} is unsupported",
    ),
    cure: "Set that field to null in this provider's extra_body in the settings, and it is not sent.",
  },
  { words: /effort/i, cure: "Choose another effort.", code: "effort" },
  {
    words: anyOf("image", "\\bvision\\b", "multi-?modal"),
    cure: "Leave the image out, or choose a model that takes it.",
    code: "model",
  },
];

const PLAN_CURES = [
  {
    words: /subscription_sharing_\w*usage_limit_exceeded/,
    cure: "See your plan's limits at https://chatgpt.com/settings/usage, or choose another provider.",
  },
  {
    words: /subscription_sharing_user_not_eligible/,
    cure: "This ChatGPT plan cannot be used by other programs: use an API key, with the provider openai.",
  },
];

const BY_STATUS: Readonly<Record<number, Omit<Diagnosis, "kind">>> = {
  403: { cure: "Check that the API key may use this model from here.", code: "api-key" },
  404: { cure: "Check the model's name, the wire, and that the address ends in /v1.", code: "endpoint" },
  405: { cure: "Check the wire, and that the address ends in /v1.", code: "wire" },
  407: { cure: "Check the user name and password in the proxy's address." },
};
const UNKNOWN = {
  cure: "The same request would be refused again: change what the provider names, or start a new session.",
};

export const TOO_LONG: Diagnosis = {
  kind: "overflow",
  cure: "Start a new session, or choose a model with a larger context window.",
  code: "model",
};
const WAIT: Diagnosis = {
  kind: "transient",
  cure: "Wait and try again, or choose another provider.",
  code: "provider",
};

export function diagnose(status: number, body: string): Diagnosis {
  const plan = PLAN_CURES.find(({ words }) => words.test(body));
  if (plan) return { kind: "final", cure: plan.cure, code: "provider" };
  if (status === 401 || (status < 429 && BAD_KEY.test(body)))
    return { kind: "final", reason: "key", cure: "Check the API key.", code: "api-key" };
  if (status === 402 || (SPENT.test(body) && !PER_MINUTE_QUOTA.test(body)))
    return { kind: "final", cure: "Add credit or quota to the account, or choose another provider.", code: "provider" };
  if (status === 413) return TOO_LONG;
  if (status === 429 || status === 529) return { ...WAIT, reason: "busy" };
  if (OVERFLOW.test(body) && !THROTTLED.test(body)) return TOO_LONG;
  if ([408, 409, 425].includes(status)) return WAIT;
  if (status >= 500 && status !== 501 && !PERMANENT_500.test(body))
    return OVERLOADED.test(body) || THROTTLED.test(body) ? { ...WAIT, reason: "busy" } : WAIT;
  const { cure, code, reason } =
    CURES.find(({ words }) => words.test(body)) ?? BY_STATUS[status] ?? (UNKNOWN as Diagnosis);
  return { kind: "final", cure, code, reason };
}

const PERMANENT = anyOf(
  "invalid[_ ](request|prompt|api.key|params|image|encrypted)",
  "authentication|permission|not_found|policy|login fail",
);

/** For an error that came after a status of success. */
export function impliedStatus(body: string): number {
  const quoted = /"(?:code|status)":\s*"?([45]\d\d)\b/.exec(body)?.[1];
  return Number(quoted ?? (PERMANENT.test(body) ? 400 : 500));
}
