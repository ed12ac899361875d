import { DialogButton } from "../ui/dialog.js";
import { Empty, Heading, Time } from "../ui/parts.js";
import { Refresh, Table } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { CreateEndpoint } from "./form.js";
import { addressOf, EndpointStatus, failureOf, typesOf } from "./labels.js";

/** @param {{scope: Scope, endpoints: Endpoint[]}} props */
export function EndpointTable({ scope, endpoints }) {
  /** @param {Endpoint} endpoint */
  const row = (endpoint) => html`<tr key=${endpoint.id}>
    <td class="lead">
      <a class="whole" href="#${scope.path}/endpoints/${endpoint.id}">${endpoint.name}</a>
      <small class="mono">${addressOf(endpoint)}</small>
    </td>
    <td><${EndpointStatus} endpoint=${endpoint} /><small>${failureOf(endpoint)}</small></td>
    <td class="text">
      ${typesOf(endpoint, 4)}
      ${endpoint.channels && html`<small>Only in the channels ${endpoint.channels.join(", ")}</small>`}
    </td>
    <td class="muted"><${Time} at=${endpoint.createdAt} /></td>
  </tr>`;
  return html`<${Table} columns=${["Endpoint", "Status", "Event types", "Created"]}>${endpoints.map(row)}<//>`;
}

/** @param {{scope: Scope}} props */
export const AddEndpoint = ({ scope }) =>
  scope.may("manage") &&
  html`<${DialogButton} dialog=${CreateEndpoint} scope=${scope} variant="primary">Add endpoint<//>`;

/** @param {{action?: Children}} props */
export const NoEndpoints = ({ action }) => html`<${Empty} title="No endpoints yet" action=${action}>
  An endpoint is a receiver's URL. Once added, it gets a signed POST for each event.
<//>`;

/** @param {PageProps} props */
export function Endpoints({ scope }) {
  const activeFirst = scope.endpoints.toSorted((a, b) => a.status.localeCompare(b.status));
  return html`<${Heading} title="Endpoints" about="The URLs that this project's events are sent to.">
      <${Refresh} /><${AddEndpoint} scope=${scope} />
    <//>
    <div class="card">
      ${activeFirst.length ? html`<${EndpointTable} scope=${scope} endpoints=${activeFirst} />` : html`<${NoEndpoints} />`}
    </div>`;
}
