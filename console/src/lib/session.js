// The credential. It lives as long as the browser's tab, and is never put in a cookie or a URL.

const KEY = "postrider.session";

export const isFramed = parent !== window;

/** A browser may deny storage to a frame, whose session then ends with a reload. @param {(storage: Storage) => string | null | void} use */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

/** @type {{current: Session | null, last: LastSession | null}} */
let { current, last } = JSON.parse(
  stored((storage) => storage.getItem(KEY)) ?? '{"current":null,"last":null}',
);

function announce() {
  stored((storage) => storage.setItem(KEY, JSON.stringify({ current, last })));
  dispatchEvent(new Event("session"));
}

export const session = () => current;

/** The session before, and why it ended. */
export const lastSession = () => last;

/** Whether this tab may have had a session. Without storage, one that was loaded again may have. */
export function mayHaveSignedIn() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  return Boolean(current ?? last) || (!stored(() => "allowed") && load?.type !== "navigate");
}

/** @param {Session} next */
export function signIn(next) {
  current = next;
  last = null;
  announce();
}

/** @param {SignOutReason} reason */
export function signOut(reason) {
  const ended = current ? { byLink: current.byLink, project: projectOf(current) } : last;
  last = ended && { ...ended, reason };
  current = null;
  announce();
  // It holds no secret, and only the portal's origins can be the parent.
  if (isFramed) parent.postMessage({ type: "postrider.ended", reason }, "*");
}

/**
 * A token's claims, unverified. A key has none. @param {Session | null} holder @returns {{iss?: string, project?:
 * string}}
 */
function claimsOf(holder) {
  try {
    const claims = holder?.credential.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    return JSON.parse(atob(claims ?? "")) ?? {};
  } catch {
    return {};
  }
}

/** The project of a portal link, as far as the link itself tells. @param {Session | null} holder */
export const projectOf = (holder) => claimsOf(holder).project;

/** Whether it is a portal link, or a developer token that the API minted. @param {Session | null} holder */
export const isMinted = (holder) =>
  ["postrider", "postrider-portal"].includes(claimsOf(holder).iss ?? "");

/**
 * Moves a consoleUrl's token out of the address bar and the tab's history. A new link for the same
 * project goes on at the page that was open.
 * @param {string} openPage
 */
export function takeTokenFromUrl(openPage) {
  const token = /^#token=(.*)/.exec(location.hash)?.[1];
  if (token === undefined) return;
  const next = { credential: token, byLink: true };
  const renews = projectOf(next) && projectOf(next) === (projectOf(current) ?? last?.project);
  history.replaceState(null, "", location.pathname + (renews ? openPage : ""));
  signIn(next);
}
