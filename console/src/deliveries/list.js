import { choicesOf } from "../endpoints/labels.js";
import { FindEvent, pageOfId, useKnownSpelling } from "../events/search.js";
import { get, withQuery } from "../lib/api.js";
import { useList } from "../lib/load.js";
import { Redirect } from "../ui/actions.js";
import { FilterSwitch, Filters, MoreFilters, NoMatch, periodInWords } from "../ui/filters.js";
import { Field } from "../ui/forms.js";
import { Empty, Heading, Notice } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { columns, DeliveryRow } from "./row.js";
import { updated } from "./update.js";

/** @type {Values} */
const STATUS_FILTERS = { All: "", Failed: "failed", Pending: "pending", Delivered: "delivered" };
const FILTERS = ["status", "endpointId", "eventId", "eventType", "since", "until"];

/** @param {{scope: Scope, query: URLSearchParams}} props */
function NoDeliveries({ scope, query }) {
  useKnownSpelling(scope, query, "eventType");
  if (FILTERS.some((name) => query.get(name))) {
    const { status, endpointId, eventId, eventType } = Object.fromEntries(query);
    const endpoint = scope.endpoints.find(({ id }) => id === endpointId)?.name ?? endpointId;
    const filters = { status, endpointId: endpoint, eventId, eventType, ...periodInWords(query) };
    return html`<${NoMatch} title="No deliveries match" query=${query} filters=${filters}>
      None that is still kept fits all these filters. A new one can take two minutes to be listed.
    <//>`;
  }
  const next = scope.endpoints.length ? "Test an endpoint" : "Add an endpoint";
  const link = html`<a class="button" href="#${scope.path}/endpoints">${next}</a>`;
  return html`<${Empty} title="No deliveries yet" action=${scope.may("manage") && link}>
    Each event that is published makes one delivery for every endpoint that wants it.
  <//>`;
}

/** @param {PageProps} props */
export function Deliveries({ scope, query }) {
  const path = `${scope.path}/webhook-deliveries`;
  const filter = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
  /** @type {Loaded<PagedList<Delivery>>} */
  const list = useList(
    withQuery(path, filter),
    (cursor) => get(withQuery(path, { ...filter, cursor })),
    {
      steady: true,
      update: async (shown) => ({ ...shown, items: await updated(path, filter, shown.items) }),
      isChanging: ({ items }) => items.some(({ status }) => status === "pending"),
    },
  );
  const named = pageOfId(scope, filter.eventId);
  if (named) return html`<${Redirect} to=${named} />`;
  const stopped = scope.endpoints.filter(({ hold, status }) => hold && status === "active");
  return html`<${Heading} title="Deliveries" about="Every event on its way to an endpoint, newest first.">
      <${FindEvent} scope=${scope} /><${Refresh} />
    <//>
    ${
      stopped.length > 0 &&
      html`<${Notice} tone="warn" action=${html`<a class="button small" href="#${scope.path}/endpoints">See endpoints</a>`}>
        Nothing is being sent to <bdi>${stopped[0].name}</bdi>
        ${stopped.length > 1 ? ` and ${stopped.length - 1} more` : `, which is ${stopped[0].hold}`}.
        Deliveries wait, and none is dropped until the retention ends.
      <//>`
    }
    <div class="card">
      <${Filters} query=${query}>
        <${FilterSwitch} query=${query} name="status" options=${STATUS_FILTERS} />
        <${Field} label="Endpoint" name="endpointId" options=${[["", "All endpoints"], ...choicesOf(scope.endpoints)]} />
        <${MoreFilters} used=${Boolean(filter.eventType || filter.eventId || filter.since || filter.until)}>
          <${Field} label="Event type" name="eventType" placeholder="Any" />
          <${Field} label="Event id" name="eventId" placeholder="Any" />
          <${Field} label="From" name="since" type="datetime-local" />
          <${Field} label="Until" name="until" type="datetime-local" />
          <button>Filter</button>
        <//>
      <//>
      <${List} list=${list} columns=${columns()}
        row=${(/** @type {Delivery} */ item) => html`<${DeliveryRow} key=${item.id} scope=${scope} delivery=${item} />`}
        empty=${html`<${NoDeliveries} scope=${scope} query=${query} />`} />
    </div>`;
}
