// The deliveries of an ordered endpoint that hold up their resource: failed, or being tried again.

import { columns, DeliveryRow } from "../deliveries/row.js";
import { get, mapGently, nullIfMissing, withQuery } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { Card } from "../ui/parts.js";
import { Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";

const MOST_LISTED = 50;
const MOST_PAGES = 4;

/** @typedef {{items: Delivery[], more: boolean}} Lines */

/** @param {string} path @param {Values} filter @param {number} pages @returns {Promise<Lines>} */
async function blocking(path, filter, pages) {
  const items = [];
  /** @type {string | null} */
  let cursor = null;
  for (let read = 0; read < pages && items.length < MOST_LISTED; read++) {
    /** @type {Page<Delivery>} */
    const page = await get(withQuery(path, { ...filter, blocking: "true", cursor }));
    items.push(...page.items);
    cursor = page.nextCursor;
    if (!cursor) break;
  }
  return { items, more: Boolean(cursor) };
}

/** @param {string} path @param {string} endpointId @param {Lines} [before] @returns {Promise<Lines>} */
async function read(path, endpointId, before) {
  const [failed, pending] = await Promise.all([
    blocking(path, { endpointId, status: "failed" }, MOST_PAGES),
    blocking(path, { endpointId, status: "pending" }, 1),
  ]);
  const found = new Map([...failed.items, ...pending.items].map((one) => [one.id, one]));
  // One that has just moved from one list to the other can be in neither.
  const missing = (before?.items ?? []).filter(({ id }) => !found.has(id)).slice(0, MOST_LISTED);
  /** @type {(Delivery | null)[]} */
  const moved = await mapGently(missing, ({ id }) => get(`${path}/${id}`).catch(nullIfMissing));
  const items = [...found.values(), ...moved.flatMap((one) => (one?.inLine ? [one] : []))];
  return {
    items: items.sort((a, b) => a.id.localeCompare(b.id)),
    more: failed.more || (pending.more && items.length > 0),
  };
}

/** @param {EndpointProps} props */
export function BlockedLines({ scope, endpoint }) {
  const filter = { endpointId: endpoint.id, status: "failed" };
  /** @type {Loaded<Lines>} */
  const loaded = useLoad(`lines ${endpoint.id}`, (before) =>
    read(`${scope.path}/webhook-deliveries`, endpoint.id, before),
  );
  /** @param {Delivery} item */
  const row = (item) =>
    html`<${DeliveryRow} key=${item.id} scope=${scope} delivery=${item} within="Endpoint" />`;
  const all = html`<a class="button small" href="#${withQuery(`${scope.path}/deliveries`, filter)}">See all failed</a>`;
  return whenLoaded(
    loaded,
    ({ items, more }) =>
      (items.length > 0 || more) &&
      html`<${Card} title="Blocked lines" actions=${all}>
        <${Table} columns=${columns("Endpoint")}>${items.map(row)}<//>
        <footer class="muted">
          Later events of the same resource wait until each is delivered or skipped.
          ${more && " There may be more among the later deliveries."}
        </footer>
      <//>`,
  );
}
