// Keeps one whole build for offline use. `cargo xtask build` puts BUILD in front: the folder of its code, and its files.
//
// A build is stored whole or not at all, and its code is never mixed with another's, since each has its own folder.
// Lessons are the exception: a teacher edits them in place, so they come from the network while that answers.

const scope = registration.scope;
const prefix = `context-lab ${scope} `;
const cacheName = prefix + BUILD.folder;
const page = `${scope}index.html`;
const lessons = `${scope}lessons/`;
const PATIENCE_MS = 2500;

self.oninstall = (event) => event.waitUntil(install());
self.onactivate = (event) => event.waitUntil(clients.claim());
self.onmessage = (event) => event.waitUntil(greet(event.source, event.data));
self.onfetch = (event) => {
  const { method, mode, url } = event.request;
  const path = url.split(/[?#]/)[0];
  if (method !== "GET") return;
  if (mode === "navigate" && (path === scope || path === page)) event.respondWith(stored(page, event.request));
  else if (path.startsWith(lessons)) event.respondWith(lesson(path, event));
  else if (path.startsWith(`${scope}app-`) || BUILD.files.includes(path.slice(scope.length))) {
    event.respondWith(stored(path, event.request));
  }
};

async function install() {
  const download = async (file) => {
    // What a build's folder holds never changes, so the browser's own copy will do, unless that is of an error.
    const known = file.startsWith(BUILD.folder) && (await fetch(scope + file, { cache: "force-cache" }));
    const response = known.ok ? known : await fetch(scope + file, { cache: "reload" });
    if (!response.ok) throw new Error(`${file} is missing`);
    // A redirected response may not answer a navigation, and some hosts redirect index.html.
    return [scope + file, new Response(await response.blob(), response)];
  };
  const files = new Map(await Promise.all(BUILD.files.map(download)));
  if (!(await files.get(page).clone().text()).includes(BUILD.folder)) throw new Error("the deployment is not complete");
  const cache = await caches.open(cacheName);
  await Promise.all([...files].map(([url, response]) => cache.put(url, response)));

  const index = await (await refresh(`${lessons}index.txt`)).text();
  const listed = index.split("\n").map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
  const names = new Set([...BUILD.lessons, ...listed.map((name) => name.replace(/(\.md)?$/, ".md"))]);
  await Promise.all([...names].map((name) => refresh(lessons + name.split("/").map(encodeURIComponent).join("/"))));
  await self.skipWaiting();
}

/** Tells a page which build is the newest, and stores the lessons that it read before this worker was there. */
async function greet(client, { build, loaded }) {
  const cache = await caches.open(cacheName);
  for (const url of loaded.filter((url) => url.startsWith(lessons))) {
    if (!(await cache.match(url))) await refresh(url).catch(() => {});
  }
  // Another tab may still be running an older build, and load more of it.
  const tabs = await clients.matchAll({ includeUncontrolled: true });
  const isAlone = tabs.filter((tab) => tab.url.startsWith(scope)).length === 1;
  if (build === scope + BUILD.folder && isAlone && !registration.installing && !registration.waiting) {
    const old = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
    await Promise.all(old.map((name) => caches.delete(name)));
  }
  client.postMessage(scope + BUILD.folder);
}

async function stored(url, request) {
  return (await caches.match(url, { cacheName })) ?? (await caches.match(url)) ?? fetch(request);
}

async function lesson(url, event) {
  const fresh = refresh(url);
  event.waitUntil(fresh.catch(() => {}));
  const old = await caches.match(url, { cacheName });
  if (!old) return fresh;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, old));
  return Promise.race([fresh.then((it) => (it.ok || it.status === 404 ? it : old), () => old), late]);
}

async function refresh(url) {
  const [response, cache] = await Promise.all([fetch(url, { cache: "no-cache" }), caches.open(cacheName)]);
  if (response.ok && !response.redirected) await cache.put(url, response.clone());
  if (response.status === 404) await cache.delete(url);
  return response;
}
