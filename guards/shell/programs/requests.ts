// The HTTP requests that a command makes, each as "METHOD address".
import type { Word } from "../../effect.ts";
import { Arguments, known, list, startOf, textOf } from "../options.ts";

const METHOD = /^(get|head|options|post|put|patch|delete)$/i;
const METHOD_OPTIONS = list("-X --request --method --http-method");
const BODY_OPTION = /^(-[dF]|--(data.*|json|form.*|post-.*|body-.*))$/;
const HTTPIE = new Set(list("http https xh xhs curlie"));

/** For curl and wget. */
export function downloadRequests(parsed: Arguments, urls: readonly Word[]): string[] {
  const sends = parsed.options.some(({ name }) => BODY_OPTION.test(name)) && !parsed.has("-G", "--get");
  const usual = parsed.has("--upload-file") ? "PUT" : sends ? "POST" : "GET";
  const overrides = parsed
    .values(["-H", "--header"])
    .flatMap((header) => /^x-http-method(?:-override)?: *(\w+)/i.exec(startOf(header))?.[1] ?? []);
  const given = [...parsed.values(METHOD_OPTIONS).map(textOf), ...overrides];
  return requests(given.length > 0 ? given : [usual], urls);
}

/** For HTTPie and its like, and for a tool's own door to its service: `gh api`, `az rest`. */
export function otherRequests(name: string, args: readonly Word[]): string[] | undefined {
  const door = args.slice(0, 3).findIndex((word) => word === "api" || word === "rest" || word === "curl");
  if (door < 0 && !HTTPIE.has(name)) return undefined;
  const valued = [...METHOD_OPTIONS, ...list("-m -H -f -F -a -q --header --field --raw-field --auth --url --uri -u")];
  const parsed = new Arguments(args.slice(door + 1), { valued, exact: true });
  const isMethod = (word: Word): boolean => METHOD.test(known(word) ?? "");
  const methods = [...parsed.values([...METHOD_OPTIONS, "-m"]), ...parsed.operands.slice(0, 2)].filter(isMethod);
  const operands = parsed.operands.filter((word) => !isMethod(word));
  const sends =
    door < 0 ? operands.slice(1).some((word) => /^[\w.-]+:?=(?!=)/.test(startOf(word))) : parsed.has("-f", "-F");
  const urls = [...parsed.values(["--url", "--uri", "-u"]), ...operands].slice(0, 1);
  return requests(methods.length > 0 ? methods.map(textOf) : [sends ? "POST" : "GET"], urls);
}

function requests(methods: readonly string[], urls: readonly Word[]): string[] {
  const addresses = urls.length > 0 ? urls.map((url) => textOf(url).replace(/["']/g, "")) : [""];
  return methods.flatMap((method) => addresses.map((address) => `${method.toUpperCase()} ${address}`));
}
