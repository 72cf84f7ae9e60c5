const watchersOf = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns the function that stops watching. Requests share one listener: Node warns of a signal with more than ten. */
export function watchSignal(signal: AbortSignal, onAbort: () => void): () => void {
  const watchers = watchersOf.get(signal) ?? new Set();
  if (watchers.size === 0) {
    watchersOf.set(signal, watchers);
    signal.addEventListener('abort', tellWatchers);
  }
  watchers.add(onAbort);
  return () => {
    watchers.delete(onAbort);
    if (watchers.size === 0) signal.removeEventListener('abort', tellWatchers);
  };
}

function tellWatchers(this: AbortSignal): void {
  for (const watcher of watchersOf.get(this) ?? []) watcher();
}
