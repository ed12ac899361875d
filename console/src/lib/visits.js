// What each address showed when the user left it, so that going back finds it as it was.

const MAX_VISITS = 20;
const SEEN = "seen";

/** @typedef {{hash: string, scroll: number, kept: Map<string, any>}} Visit */

/** The oldest first. @type {Map<string, Visit>} */
const visits = new Map();
/** @type {Visit} */
let current = { hash: "", scroll: 0, kept: new Map() };
let returningTo = "";

history.scrollRestoration = "manual";

/** @param {string} hash */
const pathOf = (hash) => hash.split("?")[0];

export const currentVisit = () => current;

/** Clears the cached pages, when some of their data may no longer be shown. */
export function forgetVisits() {
  visits.clear();
  current.kept = new Map();
  visits.set(current.hash, current);
}

/** The link back to a list, with the filters that it last had. @param {string} path */
export function backLink(path) {
  const href = [...visits.keys()].findLast((hash) => pathOf(hash) === `#${path}`) ?? `#${path}`;
  const onClick = () => {
    returningTo = href;
  };
  return { href, onClick };
}

/** Draws a new address, and puts the scroll and the focus where they belong. @param {() => void} draw */
export function showRoute(draw) {
  const left = Object.assign(current, { scroll: scrollY });
  const { hash } = location;
  const known = (history.state === SEEN || returningTo === hash) && visits.get(hash);
  history.replaceState(SEEN, "");
  returningTo = "";
  current = known || { hash, scroll: 0, kept: new Map() };
  visits.delete(hash);
  visits.set(hash, current);
  if (visits.size > MAX_VISITS) visits.delete([...visits.keys()][0]);
  draw();
  const isOtherPage = pathOf(hash) !== pathOf(left.hash);
  if (known || isOtherPage) scrollTo(0, current.scroll);
  // A frame must not take the focus from the page around it.
  if (isOtherPage && document.hasFocus()) {
    const opened = known && document.querySelector(`main a[href="${CSS.escape(left.hash)}"]`);
    const start = /** @type {HTMLElement | null} */ (opened || document.querySelector("main"));
    start?.focus({ preventScroll: true });
  }
}
