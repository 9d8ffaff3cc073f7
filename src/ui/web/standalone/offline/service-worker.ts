// Keeps the app's own files, and nothing else: no response is stored after the installation.

/** Written in by the build. */
declare const BUILD: {
  version: string;
  /** A page has a `mark` in place of a digest, since hosts rewrite HTML. */
  files: { name: string; integrity?: string; mark?: string }[];
};

interface WorkerEvent extends Event {
  request: Request;
  data: unknown;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

/** TypeScript cannot hold a worker's globals and a page's in one project. */
const worker = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const { version, files } = BUILD;
const { scope } = worker.registration;
/** Copies of the app in other folders of the host have caches of their own. */
const CACHE_PREFIX = `cst-ptc ${scope} `;
const CACHE = CACHE_PREFIX + version;

/** Whole or not at all, so that a host in the middle of an upload cannot leave a mixture of versions. */
async function install(): Promise<void> {
  const fetched = await Promise.all(
    files.map(async ({ name, integrity, mark }) => {
      const response = await fetch(scope + name, { cache: "no-cache", integrity });
      const content = await response.blob();
      if (!response.ok || (mark && !(await content.text()).includes(mark)))
        throw new Error(`${name} is not of this version`);
      // Made anew, since a response that was redirected cannot answer a navigation.
      return [scope + name, new Response(content, { headers: response.headers })] as const;
    }),
  );
  // One left by an earlier visit to this version would keep its old place in the order.
  await caches.delete(CACHE);
  const cache = await caches.open(CACHE);
  await Promise.all(fetched.map(([address, response]) => cache.put(address, response)));
}

/** The version before stays, for tabs that still run it and have yet to load their worker. */
async function activate(): Promise<void> {
  const versions = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
  const outdated = versions.slice(0, Math.max(0, versions.indexOf(CACHE) - 1));
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

async function answer(request: Request, address: string): Promise<Response> {
  const own = await caches.match(address, { cacheName: CACHE, ignoreVary: true });
  return own ?? (await caches.match(address, { ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => event.data === "update" && event.waitUntil(worker.skipWaiting()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/s, "");
  const name = address.slice(scope.length);
  if (request.method !== "GET" || !address.startsWith(scope) || name.includes("/")) return;
  event.respondWith(answer(request, scope + (name || "index.html")));
});

export {};
