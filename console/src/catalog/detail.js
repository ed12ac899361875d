import { call, segment } from "../lib/api.js";
import { memberOf } from "../lib/json.js";
import { useLoad } from "../lib/load.js";
import { Card, Copy, Empty, Heading } from "../ui/parts.js";
import { Json } from "../ui/payload.js";
import { Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { covers, Deprecated } from "./list.js";
import { fieldsOf } from "./schema.js";

/** Reads the entry as text, so that an example's numbers stay as they were written. @param {string} name */
const useEntry = (name) =>
  useLoad(`type ${name}`, async () => call(`/event-types/${segment(name)}`));

/** @param {{name: string}} props */
export const Example = ({ name }) =>
  whenLoaded(
    useEntry(name),
    (text) => html`<${Json} indent text=${memberOf(text, "example")} label="Example data" />`,
  );

/** @param {{title: string, what: string, text: string}} props */
const Part = ({ title, what, text }) => html`<${Card} title=${title}
  actions=${text !== "null" && html`<${Copy} text=${text} what="the ${what}" />`}>
  ${text === "null" ? html`<${Empty} title="This type has no ${what}" />` : html`<${Json} indent text=${text} label="The ${what}" />`}
<//>`;

/** @param {{scope: Scope, name: string}} props */
function Receivers({ scope, name }) {
  const links = scope.endpoints
    .filter(
      ({ status, muted, eventTypes }) =>
        status === "active" && !muted && covers(eventTypes ?? ["*"], name),
    )
    .map(
      ({ id, name }, at) =>
        html`${at > 0 && ", "}<a href="#${scope.path}/endpoints/${id}">${name}</a>`,
    );
  return html`<p class="muted">${links.length ? html`This type is taken by ${links}.` : "No endpoint of this project takes this type."}</p>`;
}

/** @param {{scope?: Scope, id: string}} props */
export function EventTypePage({ scope, id }) {
  const loaded = useEntry(id);
  /** @type {EventType | null} */
  const type = JSON.parse(loaded.data ?? "null");
  const fields = fieldsOf(type?.schema);
  /** @param {ReturnType<typeof fieldsOf>[0]} field */
  const row = ({ path, kind, required, description }) => html`<tr>
    <td class="lead mono">${path}</td>
    <td class="text">${kind}</td>
    <td class="muted">${required && "Required"}</td>
    <td class="muted sentence">${description}</td>
  </tr>`;
  return html`<${Heading} title=${id} back=${["Event types", `${scope?.path ?? ""}/event-types`]}
      badge=${type && html`<${Deprecated} type=${type} />`} />
    ${whenLoaded(
      loaded,
      (text) => html`${type?.description && html`<p class="prose">${type.description}</p>`}
        ${scope && html`<${Receivers} scope=${scope} name=${id} />`}
        ${
          fields.length > 0 &&
          html`<${Card} title="Fields of its data">
            <${Table} columns=${["Field", "Type", "Presence", "Description"]}>${fields.map(row)}<//>
            <footer class="muted">This is an outline. The schema has every field and rule.</footer>
          <//>`
        }
        <div class="columns">
          <${Part} title="Example of its data" what="example" text=${memberOf(text, "example")} />
          <${Part} title="JSON Schema" what="schema" text=${memberOf(text, "schema")} />
        </div>`,
    )}`;
}
