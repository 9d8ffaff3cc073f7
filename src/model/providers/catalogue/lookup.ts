// Finds a model in the catalogue. Each list is one string with a line for each model, and only the line found is parsed.
import type { Connection } from "../provider.ts";
import { type ModelFacts, plainName } from "./facts.ts";
import { LIST_BY_HOST, LISTS, MAKERS_LISTS } from "./generated/models.ts";

/** The providers whose list has another name. */
const LIST_BY_PROVIDER: ReadonlyMap<string, string> = new Map([
  ["gemini", "google"],
  ["minimax", "minimax-cn"],
  ["minimax-global", "minimax"],
  ["kimi", "moonshotai"],
  ["kimi-cn", "moonshotai-cn"],
  ["zai-coding", "zai"],
  ["qwen-cn", "qwen-token-plan"],
  ["qwen", "qwen-token-plan"],
  ["bedrock", "amazon-bedrock"],
  ["vertex", "google-vertex"],
]);
/** These charge the maker's price for a model that their own list lacks. */
const RESELLERS = new Set(["google-vertex", "azure"]);
/** These are paid by the month, whatever their list says of tokens. */
const SUBSCRIPTIONS = new Set(["zai-coding"]);
/** Such a server's limits are whatever it was started with, and it has no price. */
const LOCAL_SERVERS = new Set(["ollama", "llama.cpp", "lmstudio", "vllm"]);

type Query = Pick<Connection, "provider" | "base" | "model">;

/** A start asks about one model several times, and a miss scans every list. */
let last: { key: string; facts: ModelFacts | undefined } | undefined;

/**
 * Looks in the provider's own list, which is known by the base's host or else by the provider's name, and then for the
 * model's name alone. Undefined when no list has the model.
 */
export function modelFacts(where: Query): ModelFacts | undefined {
  const key = `${where.provider} ${where.base} ${where.model}`;
  if (last?.key !== key) last = { key, facts: lookUp(where) };
  return last.facts;
}

function lookUp({ provider, base, model }: Query): ModelFacts | undefined {
  const list = LIST_BY_HOST.get(URL.parse(base)?.hostname ?? "") ?? LIST_BY_PROVIDER.get(provider) ?? provider;
  const plain = plainName(model);
  const listed = find([list], model, plain);
  if (listed) return SUBSCRIPTIONS.has(provider) ? { ...listed, price: undefined } : listed;

  const fromMaker = find(MAKERS_LISTS, model, plain);
  const found = fromMaker ?? find(new Set(LISTS.keys()).difference(new Set(MAKERS_LISTS)), model, plain);
  if (!found) return undefined;
  const { server: _server, price, contextWindow, maxOutput, ...facts } = found;
  if (LOCAL_SERVERS.has(provider)) return facts;
  // One host's price says nothing of another's, but a gateway passes on the maker's.
  const priced = fromMaker && (!LISTS.has(list) || RESELLERS.has(list));
  return { ...facts, contextWindow, maxOutput, ...(priced && { price }) };
}

/** A line is the id in lower case, the plain name, and the facts as JSON, with a tab after each of the first two. */
function find(lists: Iterable<string>, model: string, plain: string): ModelFacts | undefined {
  for (const list of lists) {
    const lines = LISTS.get(list) ?? "";
    const exact = lines.indexOf(`\n${model.toLowerCase()}\t`);
    const at = exact >= 0 ? exact : lines.indexOf(`\t${plain}\t`);
    if (at < 0) continue;
    const start = lines.indexOf("\t{", at);
    const facts: ModelFacts = JSON.parse(lines.slice(start, lines.indexOf("\n", start)));
    return model.endsWith(":free") ? { ...facts, price: { input: 0, output: 0 } } : facts;
  }
  return undefined;
}
