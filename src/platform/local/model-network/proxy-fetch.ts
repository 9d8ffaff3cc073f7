// Under its bare name, Bun supplies a stand-in that ignores dispatchers, and with them the proxy.
import { type Dispatcher, ProxyAgent, Socks5ProxyAgent } from "undici/index.js";
import { codeOf, messageOf } from "#guards/errors.ts";
import { isLasting, rootOf } from "#model/providers/failure.ts";
import { type Fetch, ProviderError } from "#model/providers/provider.ts";

const VERIFIED = { rejectUnauthorized: true };
const REFUSED_BY_PROXY = /\(40[37]\)|authentication (failed|method)|not allowed/i;

export function proxyFetch(proxy: URL): Fetch {
  const agent = proxy.protocol.startsWith("socks") ? socksAgent(proxy) : httpAgent(proxy);
  return async (url, init) => {
    // A request of Bun's turns any body, a form too, into bytes and their content type.
    const request = new Request(url, init);
    const headers = Object.fromEntries(request.headers);
    const { origin, pathname, search } = new URL(url);
    const options = {
      origin,
      path: pathname + search,
      method: request.method,
      headers,
      body: init.body ? await request.bytes() : null,
      signal: init.signal,
      // The stall limit is the only one.
      headersTimeout: 0,
      bodyTimeout: 0,
    };
    const answer = await agent.request(options).catch((error) => {
      init.signal?.throwIfAborted();
      throw proxyFailure(origin, proxy, rootOf(error));
    });
    return responseOf(answer);
  };
}

/** Plain HTTP is not tunnelled, since many proxies allow a tunnel to port 443 alone. */
function httpAgent(proxy: URL): Dispatcher {
  return new ProxyAgent({ uri: proxy.href, proxyTunnel: false, requestTls: VERIFIED, proxyTls: VERIFIED });
}

/** undici always leaves names to the proxy, which is what `socks5h` asks for. */
function socksAgent(proxy: URL): Dispatcher {
  // Its types leave out `requestTls`, which it does heed.
  const options: object = { requestTls: VERIFIED };
  const { emitWarning } = process;
  // It would print a warning that SOCKS5 is experimental, in the middle of the user's screen.
  process.emitWarning = () => {};
  try {
    return new Socks5ProxyAgent(proxy.href.replace(/^\w+:/, "socks5:"), options);
  } finally {
    process.emitWarning = emitWarning;
  }
}

function responseOf({ statusCode, headers, body }: Dispatcher.ResponseData): Response {
  // A body that is left unread reports the end of its connection as an error.
  body.on("error", () => {});
  const chunks = body[Symbol.asyncIterator]();
  const stream = new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void body.destroy(),
  });
  const fields = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response(stream, { status: statusCode, headers: fields });
}

function proxyFailure(origin: string, proxy: URL, error: unknown): ProviderError {
  const detail = messageOf(error) || codeOf(error);
  const cause = `Cannot reach ${origin} through the proxy ${proxy.protocol}//${proxy.host}: ${detail}`;
  const cure = "Check the proxy's address, user name and password, and that the provider's certificate is trusted.";
  return new ProviderError(
    `${cause}. ${cure}`,
    isLasting(error) || REFUSED_BY_PROXY.test(detail) ? "final" : "transient",
  );
}
