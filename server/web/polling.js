const PAUSE_MS = 2000;

/**
 * Refresh now, and from then on while the tab is in view.
 * @param {() => Promise<unknown>} refresh
 */
export async function poll(refresh) {
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  await refresh();
  for (;;) {
    await new Promise((wake) => setTimeout(wake, PAUSE_MS));
    if (!document.hidden) await refresh();
  }
}
