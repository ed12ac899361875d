import { useList } from "../lib/load.js";
import { here } from "../lib/router.js";
import { Redirect } from "../ui/actions.js";
import { Filters, MoreFilters, NoMatch, periodInWords } from "../ui/filters.js";
import { Checkbox, Field } from "../ui/forms.js";
import { Badge, Heading, Published } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { leavesOutService, pageOfId, searchEvents, useKnownSpelling } from "./search.js";

/** @param {{scope: Scope, query: URLSearchParams}} props */
function NoEvents({ scope, query }) {
  useKnownSpelling(scope, query, "type");
  const { q, inside, type, since, until } = Object.fromEntries(query);
  const byId = Boolean(q && !inside);
  // People type "invoice #4711" for the resource whose id is 4711.
  const last = byId && /[\s#]([^\s#]{1,40})$/.exec(q)?.[1];
  const ways = html`
    ${byId && html`<a class="button primary" href="#${here({ inside: "on" })}">Search inside payloads</a>`}
    ${last && html`<a class="button" href="#${here({ q: last })}">Try “${last}” alone</a>`}
    ${leavesOutService(query) && html`<a class="button" href="#${here({ service: "on" })}">With service events</a>`}`;
  const narrowed = Boolean(type || since || until);
  const plainTitle = byId ? "No event or resource has exactly this id" : "No published events";
  return html`<${NoMatch} title=${narrowed || (q && inside) ? "No events match" : plainTitle}
    query=${query} filters=${{ q, type, ...periodInWords(query) }} ways=${ways}>
    ${narrowed && "None fits all these filters, and any one of them may be the cause. "}
    ${q?.startsWith("dlv_") && "If that is a delivery's id, it is cut short. "}
    ${type && "Letter case matters in a type. "}
    ${byId && "Letter case matters in an id, which may also be mentioned in a payload. "}
    Events are kept for a limited time.
  <//>`;
}

/** @param {PageProps} props */
function EventList({ scope, query }) {
  const path = `${scope.path}/events`;
  const list = useList(`${path}?${query}`, (cursor) => searchEvents(path, query, cursor), {
    steady: true,
  });
  /** @param {EventHeader & {acceptedAt: string}} event */
  const row = ({ id, type, resource, acceptedAt, occurredAt, erased }) => html`<tr key=${id}>
    <td class="lead"><a class="whole" href="#${path}/${id}">${type}</a></td>
    <td class="text">
      ${erased && html`<${Badge} tone="off">Erased<//>`}
      ${resource && html`<span class="muted">${resource.type}</span> ${resource.id}`}
    </td>
    <td class="text mono">${id}</td>
    <td class="muted"><${Published} at=${acceptedAt} other=${occurredAt} called="Occurred" /></td>
  </tr>`;
  return html`<${Heading} title="Events" about="What was published. Open one to see where it went."><${Refresh} /><//>
    <div class="card">
      <${Filters} query=${query}>
        <${Field} label=${query.get("inside") ? "Words in the payload" : "Event id or resource id"} name="q" placeholder="Any" maxlength="256" />
        <button class="primary">Search</button>
        <${MoreFilters} used=${[...query.keys()].some((name) => name !== "q")}>
          <${Field} label="Type" name="type" placeholder="Any" />
          <${Field} label="From" name="since" type="datetime-local" />
          <${Field} label="Until" name="until" type="datetime-local" />
          <div class="ticks">
            <${Checkbox} label="Look for these words inside payloads" name="inside" />
            <${Checkbox} label="Include service events, such as tests and failures" name="service" />
          </div>
        <//>
      <//>
      <${List} list=${list} columns=${["Type", "Resource", "Event id", "Published"]} row=${row}
        empty=${html`<${NoEvents} scope=${scope} query=${query} />`} />
    </div>`;
}

/** @param {PageProps} props */
export function Events(props) {
  const named = !props.query.get("inside") && pageOfId(props.scope, props.query.get("q"));
  return named ? html`<${Redirect} to=${named} />` : html`<${EventList} ...${props} />`;
}
