// A worker that is killed sends no event. But the browser frees its locks, and the page can wait for that.
// Only HTTPS and localhost have locks, and blocked storage refuses them. A worker's errors are still noticed there.

/** In the worker. Resolves once the lock is held, or cannot be. */
export function holdLifeline() {
  return new Promise((resolve) => {
    const hold = () => {
      resolve();
      return new Promise((release) => (self.releaseLifeline = release));
    };
    navigator.locks.request(self.name, hold).catch(resolve);
  }).catch(() => {});
}

/** In the page, once the worker of this name is ready. */
export function whenDead(name, callback) {
  navigator.locks?.request(name, callback).catch(() => {});
}
