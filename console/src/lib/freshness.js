// Keeps what is on the page true. All its parts read again together, so none falls behind another.
// A timed refresh leaves out the costly ones while the others show that nothing has changed.

const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 20_000;
const LONGEST_REST_MS = 60_000;

/** A change that no cheap part shows reaches the costly ones after this long. */
const COSTLY_WAIT_MS = 5 * 60_000;

/** Lists can show a write two seconds late, which this many refreshes outlast. */
const REFRESHES_AFTER_CHANGE = 2;

/** @type {Set<Reader>} */
const readers = new Set();
let timer = 0;
/** The refreshes that are to come even if no part expects a change. */
let owed = 0;
/** The refreshes that are to take in all costly parts, and when the last of those was. */
let costlyOwed = 0;
let costlyAt = 0;

/** Makes it a part of the page, and gives the function that ends that. @param {Reader} reader */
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
  owed = REFRESHES_AFTER_CHANGE;
  sawChange();
  readAgain("change");
}

/** The costly parts may be out of date. */
export function sawChange() {
  costlyOwed = REFRESHES_AFTER_CHANGE;
}

/** Goes on at growing intervals, and rests for longer after a refresh that was costly. */
function refreshLater(wait = FIRST_WAIT_MS, rest = 0) {
  clearTimeout(timer);
  const mine = setTimeout(
    async () => {
      const started = performance.now();
      if (!document.hidden) await refresh();
      if (timer !== mine) return;
      const took = performance.now() - started;
      refreshLater(Math.min(wait * 1.4, LONGEST_WAIT_MS), Math.min(5 * took, LONGEST_REST_MS));
    },
    Math.max(wait, rest),
  );
  timer = mine;
}

async function refresh() {
  const parts = [...readers];
  // One more follows the last change, for the parts that were read just before it.
  if (parts.some((part) => part.isChanging())) owed = Math.max(owed, 2);
  if (owed === 0) return;
  owed--;
  const costly = parts.filter((part) => part.isCostly());
  await readIdle(parts.filter((part) => !costly.includes(part)));
  const allDue = costlyOwed > 0 || Date.now() - costlyAt >= COSTLY_WAIT_MS;
  if (allDue) {
    costlyOwed = Math.max(costlyOwed - 1, 0);
    costlyAt = Date.now();
  }
  await readIdle(costly.filter((part) => readers.has(part) && (allDue || part.isChanging())));
}

/** @param {Reader[]} parts */
const readIdle = (parts) =>
  Promise.all(parts.filter((part) => !part.isBusy()).map((part) => part.read("change")));

document.addEventListener("visibilitychange", () => document.hidden || readAgain("change"));
