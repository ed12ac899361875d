// Keeps the page up to date. All its parts reload together, so none falls behind another. A timed refresh skips the
// expensive parts while the others show that nothing has changed.

const FIRST_WAIT_MS = 1000;
const MAX_WAIT_MS = 20_000;
const MAX_REST_MS = 60_000;

/** A change that no cheap part shows reaches the expensive ones after this long. */
const EXPENSIVE_WAIT_MS = 5 * 60_000;

/** Lists can show a write two seconds late. This many refreshes cover that delay. */
const REFRESHES_AFTER_CHANGE = 2;

/** @type {Set<Reader>} */
const readers = new Set();
let timer = 0;
/** The number of refreshes still to run, even if no part expects a change. */
let refreshesLeft = 0;
/** The number of refreshes that must include all expensive parts, and the time of the last such refresh. */
let fullRefreshesLeft = 0;
let lastFullRefreshAt = 0;

/** Registers a part of the page, and returns the function that unregisters it. @param {Reader} reader */
export function join(reader) {
  readers.add(reader);
  refreshLater();
  return () => readers.delete(reader);
}

/** @param {Cause} cause */
export function readAgain(cause) {
  refreshLater();
  return Promise.all([...readers].map((reader) => reader.read(cause)));
}

/** Something has changed, or may have. */
export function changed() {
  refreshesLeft = REFRESHES_AFTER_CHANGE;
  sawChange();
  readAgain("change");
}

/** The expensive parts may be out of date. */
export function sawChange() {
  fullRefreshesLeft = REFRESHES_AFTER_CHANGE;
}

/** Refreshes at growing intervals, and waits longer after a slow refresh. */
function refreshLater(wait = FIRST_WAIT_MS, rest = 0) {
  clearTimeout(timer);
  const mine = setTimeout(
    async () => {
      const started = performance.now();
      if (!document.hidden) await refresh();
      if (timer !== mine) return;
      const took = performance.now() - started;
      refreshLater(Math.min(wait * 1.4, MAX_WAIT_MS), Math.min(5 * took, MAX_REST_MS));
    },
    Math.max(wait, rest),
  );
  timer = mine;
}

async function refresh() {
  const parts = [...readers];
  // One more follows the last change, for the parts that were read just before it.
  if (parts.some((part) => part.isChanging())) refreshesLeft = Math.max(refreshesLeft, 2);
  if (refreshesLeft === 0) return;
  refreshesLeft--;
  const expensive = parts.filter((part) => part.isExpensive());
  await readIdle(parts.filter((part) => !expensive.includes(part)));
  const allDue = fullRefreshesLeft > 0 || Date.now() - lastFullRefreshAt >= EXPENSIVE_WAIT_MS;
  if (allDue) {
    fullRefreshesLeft = Math.max(fullRefreshesLeft - 1, 0);
    lastFullRefreshAt = Date.now();
  }
  await readIdle(expensive.filter((part) => readers.has(part) && (allDue || part.isChanging())));
}

/** @param {Reader[]} parts */
const readIdle = (parts) =>
  Promise.all(parts.filter((part) => !part.isBusy()).map((part) => part.read("change")));

document.addEventListener("visibilitychange", () => document.hidden || readAgain("change"));
