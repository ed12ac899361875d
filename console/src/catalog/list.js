import { getAll } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { mayEverywhere } from "../lib/rights.js";
import { go, here } from "../lib/router.js";
import { Find, NoMatch } from "../ui/filters.js";
import { Badge, Empty, Heading } from "../ui/parts.js";
import { Refresh, Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";

/**
 * Whether one of the patterns matches the name, exactly or as a prefix. @param {string[]} patterns @param {string} name
 */
export const covers = (patterns, name) =>
  patterns.some((one) => (one.endsWith("*") ? name.startsWith(one.slice(0, -1)) : one === name));

/** @returns {Promise<EventType[]>} */
const read = async () =>
  (await getAll("/event-types")).sort((a, b) => a.name.localeCompare(b.name));

/** The whole catalog, by name. */
export const useCatalog = () => useLoad("/event-types", read, { steady: true });

/** @param {EventType} type @param {string} text */
export const mentions = ({ name, description }, text) =>
  `${name} ${description ?? ""}`.toLowerCase().includes(text.toLowerCase());

/** @param {{type: EventType}} props */
export const Deprecated = ({ type }) =>
  type.deprecated && html`<${Badge} tone="warn">Deprecated<//>`;

/** @param {{scope?: Scope, query: URLSearchParams}} props */
export function Catalog({ scope, query }) {
  const q = query.get("q") ?? "";
  /** @param {EventType} type */
  const row = (type) => html`<tr key=${type.name}>
    <td class="lead">
      <a class="whole" href="#${scope?.path ?? ""}/event-types/${encodeURIComponent(type.name)}">${type.name}</a>
      ${" "}<${Deprecated} type=${type} />
    </td>
    <td class="muted sentence">${type.description?.split("\n")[0]}</td>
  </tr>`;
  const empty = q
    ? html`<${NoMatch} title="No event type matches" query=${query} filters=${{ q }}>No name or description holds that.<//>`
    : html`<${Empty} title="No event types are described yet">
        ${mayEverywhere("provision") ? "Add them with PUT /event-types/{name}, or import an OpenAPI document." : "The events that were published show which there are."}
      <//>`;
  return html`<${Heading} title="Event types" about="The events that an endpoint can ask for.">
      <${Find} label="Find an event type" placeholder="Find by name or description" initial=${q}
        onFind=${(/** @type {string} */ text) => go(here({ q: text }))} />
      <${Refresh} />
    <//>
    <div class="card">
      ${whenLoaded(useCatalog(), (types) => {
        const found = types.filter((type) => mentions(type, q));
        return found.length
          ? html`<${Table} columns=${["Type", "Description"]}>${found.map(row)}<//>`
          : empty;
      })}
    </div>`;
}
