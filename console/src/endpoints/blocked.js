// The deliveries of an ordered endpoint that block their resource: failed, or being tried again.

import { columns, DeliveryRow } from "../deliveries/row.js";
import { get, mapInBatches, nullIfMissing, withQuery } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { Card, Notice } from "../ui/parts.js";
import { Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";

/** The limits for each of the two lists. They grow by as much again each time the user asks for more. */
const MAX_LISTED = 50;
const MAX_PAGES = 10;

/** @typedef {{items: Delivery[], more: boolean, loads: number, expensive: boolean}} Blocked */

/** @param {string} path @param {Values} filter @param {number} loads */
async function blocking(path, filter, loads) {
  const items = [];
  /** @type {string | null} */
  let cursor = null;
  let pages = 0;
  do {
    /** @type {Page<Delivery>} */
    const page = await get(withQuery(path, { ...filter, blocking: "true", cursor }));
    items.push(...page.items);
    cursor = page.nextCursor;
    pages++;
  } while (cursor && pages < loads * MAX_PAGES && items.length < loads * MAX_LISTED);
  return { items, more: Boolean(cursor), pages };
}

/** @param {string} path @param {string} endpointId @param {Blocked | undefined} before @param {Cause} cause @returns {Promise<Blocked>} */
async function read(path, endpointId, before, cause) {
  const loads = (before?.loads ?? 1) + Number(cause === "more");
  const [failed, pending] = await Promise.all([
    blocking(path, { endpointId, status: "failed" }, loads),
    blocking(path, { endpointId, status: "pending" }, loads),
  ]);
  const found = new Map([...failed.items, ...pending.items].map((one) => [one.id, one]));
  // One that has just moved from one list to the other can be in neither.
  const missing = (before?.items ?? []).filter(({ id }) => !found.has(id)).slice(0, MAX_LISTED);
  /** @type {(Delivery | null)[]} */
  const moved = await mapInBatches(missing, ({ id }) => get(`${path}/${id}`).catch(nullIfMissing));
  const items = [...found.values(), ...moved.flatMap((one) => (one?.inLine ? [one] : []))];
  return {
    items: items.sort((a, b) => a.id.localeCompare(b.id)),
    more: failed.more || pending.more,
    loads,
    expensive: Math.max(failed.pages, pending.pages) > 1,
  };
}

/** @param {EndpointProps} props */
export function BlockedResources({ scope, endpoint }) {
  const filter = { endpointId: endpoint.id, status: "failed" };
  /** @type {Loaded<Blocked>} */
  const loaded = useLoad(
    `blocked ${endpoint.id}`,
    (before, cause) => read(`${scope.path}/webhook-deliveries`, endpoint.id, before, cause),
    {
      isChanging: ({ items }) => items.some(({ status }) => status === "pending"),
      isExpensive: (blocked) => Boolean(blocked?.expensive),
    },
  );
  /** @param {Delivery} item */
  const row = (item) =>
    html`<${DeliveryRow} key=${item.id} scope=${scope} delivery=${item} within="Endpoint" />`;
  const all = html`<a class="button small" href="#${withQuery(`${scope.path}/deliveries`, filter)}">See all failed</a>`;
  const further = html`<button type="button" class="small" onClick=${() => loaded.reload("more")}>Look further</button>`;
  return whenLoaded(
    loaded,
    ({ items, more }) => html`${
      items.length > 0 &&
      html`<${Card} title="Blocked resources" actions=${all}>
        <${Table} columns=${columns("Endpoint")}>${items.map(row)}<//>
        <footer class="muted">Later events of the same resource wait until each is delivered or skipped.</footer>
      <//>`
    }
    ${
      more &&
      html`<${Notice} tone="info" action=${further}>
        Only the oldest deliveries have been searched for blocked resources. There may be ${items.length ? "more" : "some"} among the later ones.
      <//>`
    }`,
  );
}
