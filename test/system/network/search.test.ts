import { expect, test } from "bun:test";
import { readSearchSettings } from "#config/search.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { localWeb } from "#system/network/local-web.ts";
import { searchKeys } from "#system/network/search-settings.ts";
import { scratch } from "#test/support/scratch.ts";
import { site } from "./site.ts";

const KEY = "sesame/1234+5678";
const ENV = { BRAVE_API_KEY: KEY, TAVILY_API_KEY: KEY, OWN_KEY: KEY };
const RESULT = { title: "T", url: "https://one.test/", snippet: "S" };
const ITEM = { title: "T", url: RESULT.url, content: "S" };

const settingsOf = (search) => readSearchSettings(scratch({ "settings.json": JSON.stringify({ search }) }).root);
const ask = (search, env = ENV) =>
  localWeb({ search: settingsOf(search), env }).search("a & 中", new AbortController().signal);
const answering = (answer, status = 200) => site((response) => response.writeHead(status).end(JSON.stringify(answer)));
const paramsOf = ({ url }) => Object.fromEntries(new URL(url, "http://one.test").searchParams);

test("SearXNG is asked for JSON", async () => {
  const { url, requests } = await answering({ results: [ITEM] });
  expect(await ask({ provider: "searxng", url })).toEqual([RESULT]);
  expect(paramsOf(requests[0])).toEqual({ q: "a & 中", format: "json" });
});

test("Brave gets its token, and may leave out an empty section", async () => {
  const { url, requests } = await answering({ web: { results: [{ ...RESULT, description: "S" }] } });
  expect(await ask({ provider: "brave", url })).toEqual([RESULT]);
  expect(requests[0].headers["x-subscription-token"]).toBe(KEY);
  expect(await ask({ provider: "brave", url: (await answering({ type: "search" })).url })).toEqual([]);
});

test("Tavily gets a JSON body and a bearer key", async () => {
  const { url, requests } = await answering({ results: [ITEM] });
  expect(await ask({ provider: "tavily", url, params: { max_results: 3 } })).toEqual([RESULT]);
  expect(requests[0]).toMatchObject({ method: "POST", headers: { authorization: `Bearer ${KEY}` } });
  expect(JSON.parse(requests[0].body)).toEqual({ query: "a & 中", max_results: 3 });
});

test("another endpoint is read through its mapping, and a wrong mapping is named", async () => {
  const { url, requests } = await answering({ data: { hits: [{ title: "T", at: { href: RESULT.url } }, null] } });
  const search = { url, keyEnv: "OWN_KEY", keyHeader: "X-Key", results: { list: "data.hits", url: "at.href" } };
  expect(await ask(search)).toEqual([{ ...RESULT, snippet: "" }]);
  expect(requests[0].headers["x-key"]).toBe(KEY);
  await expect(ask({ url })).rejects.toThrow('no list at "results"');
  await expect(ask({ url, results: { list: "data.hits" } })).rejects.toThrow('URL at "url"');
});

test("a key reaches neither an error nor a redirect", async () => {
  const { url, requests } = await site((response, request) =>
    response.writeHead(307, { location: "/elsewhere" }).end(`${request.url} ${KEY}`),
  );
  const { message } = await ask({ url, keyEnv: "OWN_KEY", keyParam: "key" }).catch((error) => error);
  expect(message).toContain("follows no redirect");
  expect(message).not.toContain("sesame");
  expect(requests.map((request) => paramsOf(request).key)).toEqual([KEY]);
});

test("a missing key is named before anything is sent", async () => {
  const { url, requests } = await answering({});
  await expect(ask({ provider: "brave", url }, {})).rejects.toThrow("BRAVE_API_KEY is not set");
  expect(requests).toEqual([]);
});

test("a provider's name is enough, and its key is kept from commands", () => {
  expect(searchKeys(settingsOf("tavily"), ENV)).toEqual([KEY]);
  expect(settingsOf(undefined)).toBeUndefined();
  expect(searchKeys(undefined, ENV)).toEqual([]);
});

test.each([
  ["bing", "searxng, brave, tavily"],
  ["searxng", "has no url"],
  [7, "name or an object"],
  [{ url: "one.test" }, "http or https"],
  [{ provider: "brave", keyEnv: KEY }, "not the key itself"],
  [{ provider: "brave", key: KEY }, 'no setting "key"'],
  [{ provider: "brave", results: { titel: "a" } }, 'search.results has no setting "titel". Did you mean title?'],
  [{ provider: "brave", keyHeder: "a" }, "Did you mean keyHeader?"],
])("the setting %j is refused with its cure", (search, cure) => {
  expect(() => settingsOf(search)).toThrow(ConfigError);
  expect(() => settingsOf(search)).toThrow(cure);
  expect(() => settingsOf(search)).not.toThrow(KEY);
});
