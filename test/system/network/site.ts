import { onTestFinished } from "bun:test";
import { createServer } from "node:http";
import { localWeb } from "#system/network/local-web.ts";

/** A loopback server that records its requests, and ends with the running test. */
export async function site(answer, create = createServer) {
  const requests = [];
  const server = create(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request)).toString();
    requests.push({ url: request.url, method: request.method, headers: request.headers, body });
    answer(response, request);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

export function visit(url, { clear = async () => {}, signal = new AbortController().signal, ...options } = {}) {
  return localWeb({ env: {}, resolve: async () => ["127.0.0.1"], ...options }).fetch(url, { clear, signal });
}

/** The page that this body and these headers make. */
export async function served(body, headers, options?) {
  const { url } = await site((response) => response.writeHead(200, headers).end(body));
  return visit(url, options);
}
