// Finding events. The API matches ids exactly; looking inside payloads means reading each one.

import { call, get, getAll, mapInBatches, nullIfMissing, withQuery } from "../lib/api.js";
import { unescaped } from "../lib/json.js";
import { useLoad } from "../lib/load.js";
import { go, here, redirect } from "../lib/router.js";
import { Find } from "../ui/filters.js";
import { html, useEffect } from "../vendor/preact.js";

const EVENT_ID = /^(?!\.+$)[\w:.-]{1,256}$/;

/** @param {{scope: Scope}} props */
export const FindEvent = ({ scope }) => html`<${Find} label="Find an event"
  placeholder="Find by event, resource or delivery id"
  onFind=${(/** @type {string} */ q) => go(withQuery(`${scope.path}/events`, { q }))} />`;

/** Where the id of a delivery or an endpoint leads. @param {Scope} scope @param {string | null} text */
export function pageOfId(scope, text) {
  const id = text?.toLowerCase() ?? "";
  if (/^dlv_[\da-f]{49}([\da-f]{16})?$/.test(id)) return `${scope.path}/deliveries/${id}`;
  return /^ep_[\da-f]{16}$/.test(id) ? `${scope.path}/endpoints/${id}` : null;
}

/**
 * For an empty list: redirects to the type in another letter case, if the catalog or the latest events have exactly one
 * such spelling.
 * @param {Scope} scope
 * @param {URLSearchParams} query
 * @param {string} parameter
 */
export function useKnownSpelling(scope, query, parameter) {
  const typed = query.get(parameter);
  async function read() {
    if (!typed) return [];
    /** @type {[EventType[], Page<EventHeader>]} */
    const [catalog, latest] = await Promise.all([
      getAll("/event-types"),
      get(`${scope.path}/events?limit=100`),
    ]);
    const known = new Set([
      ...catalog.map(({ name }) => name),
      ...latest.items.map(({ type }) => type),
    ]);
    return [...known].filter((type) => type.toLowerCase() === typed.toLowerCase());
  }
  const { data } = useLoad(`spellings ${typed}`, read, { steady: true });
  useEffect(() => {
    if (data?.length === 1 && data[0] !== typed) redirect(here({ [parameter]: data[0] }));
  }, [data]);
}

/**
 * One page of the events that fit the URL's parameters.
 * @param {string} path of the project's events
 * @param {URLSearchParams} query
 * @param {string | null} cursor
 * @returns {Promise<Page<EventHeader>>}
 */
export async function searchEvents(path, query, cursor) {
  const { q, inside, type, since, until } = Object.fromEntries(query);
  const filter = { type, since, until, cursor, service: leavesOutService(query) ? "false" : null };
  if (q && inside) {
    return containing(q, path, await get(withQuery(path, { ...filter, limit: 25 })));
  }
  /** @type {[Page<EventHeader>, EventHeader | null]} */
  const [page, named] = await Promise.all([
    get(withQuery(path, { ...filter, resourceId: q })),
    !cursor && EVENT_ID.test(q ?? "") ? get(`${path}/${q}`).catch(nullIfMissing) : null,
  ]);
  const others = page.items.filter(({ id }) => id !== q);
  return { ...page, items: named ? [named, ...others] : others };
}

/** Service events would bury the others, unless a type or an id is asked for. @param {URLSearchParams} query */
export const leavesOutService = (query) =>
  !query.get("service") && !query.get("type") && !(query.get("q") && !query.get("inside"));

/** @param {string} text */
const folded = (text) => text.normalize().toLowerCase();

/**
 * Keeps the events that contain every word, with or without JSON escapes. @param {string} q @param {string} path @param
 * {Page<EventHeader>} page
 */
async function containing(q, path, page) {
  const words = folded(q).split(/[\s#]+/);
  const matches = await mapInBatches(page.items, async ({ id }) => {
    const written = (await call(`${path}/${id}`).catch(nullIfMissing)) ?? "";
    const text = folded(`${written} ${unescaped(written)}`);
    return words.every((word) => text.includes(word));
  });
  return { ...page, items: page.items.filter((_, at) => matches[at]) };
}
