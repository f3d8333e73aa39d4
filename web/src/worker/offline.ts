/** The service worker. It keeps a copy of the page's files, so that the page opens on a poor network, or on none. */

declare const self: ServiceWorkerGlobalScope;
/** The built files. Scripts, styles and the engine change their names with their contents. */
declare const FILES: string[];

/** The milliseconds that the network has to bring a newer page. */
const PATIENCE = 2000;
const CACHE = `rollsh ${self.registration.scope}`;

async function keepFiles(): Promise<void> {
  const cache = await caches.open(CACHE);
  const urls = ["./", ...FILES].map((file) => new URL(file, self.location.href).href);
  await cache.addAll(urls.map((url) => new Request(url, { cache: "no-cache" })));
  const outdated = (await cache.keys()).filter((request) => !urls.includes(request.url));
  await Promise.all(outdated.map((request) => cache.delete(request)));
  await self.skipWaiting();
}

/** Only the page itself is asked for anew, since it names the scripts and styles that go with it. */
async function respond(request: Request): Promise<Response> {
  const copy = await (await caches.open(CACHE)).match(request, { ignoreSearch: true });
  if (!copy) return fetch(request);
  if (request.mode !== "navigate") return copy;
  const fresh = fetch(request).then(
    (response) => (response.ok ? response : copy),
    () => copy,
  );
  return Promise.race([fresh, new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE, copy))]);
}

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));

export {};
