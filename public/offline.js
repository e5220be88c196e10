// The page's end of the service worker.

const LONGEST_WAIT_MS = 15_000;

export async function keepOffline() {
  // Only a site that was built for hosting names one, and only HTTPS or localhost may have one.
  const script = document.querySelector("meta[name=service-worker]")?.content;
  try {
    if (script && navigator.serviceWorker) await register(navigator.serviceWorker, script);
  } catch {
    // Blocked storage, or no network for the first install: the page works, but only online.
  }
}

async function register(workers, script) {
  const build = new URL(".", import.meta.url).href;
  workers.onmessage = ({ data: current }) => {
    const banner = document.getElementById("update");
    banner.hidden = current === build;
    banner.querySelector("button").onclick = () => location.reload();
    document.documentElement.dataset.offline = "ready";
  };
  const greet = () => {
    const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
    workers.controller?.postMessage({ build, loaded });
  };
  workers.oncontrollerchange = greet;
  greet();

  await firstRun();
  const registration = await workers.register(script);
  await registration.update();
}

/** On a slow line, the rest of the site must not compete with what is needed first. */
function firstRun() {
  return new Promise((resolve) => {
    setTimeout(resolve, LONGEST_WAIT_MS);
    const observer = new PerformanceObserver((marks) => {
      if (marks.getEntriesByName("run-painted").length > 0) resolve(observer.disconnect());
    });
    observer.observe({ type: "mark", buffered: true });
  });
}
