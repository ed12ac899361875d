// An endpoint's state in plain words.

import { outcome } from "../deliveries/labels.js";
import { moment } from "../lib/format.js";
import { Badge } from "../ui/parts.js";
import { html } from "../vendor/preact.js";

/** @param {Endpoint} endpoint */
export const isFailing = ({ health, status }) => health.state === "failing" && status === "active";

/** Whether it is not getting its events as they come. @param {Endpoint} endpoint */
export const needsAttention = (endpoint) =>
  isFailing(endpoint) || (endpoint.status === "active" && Boolean(endpoint.hold || endpoint.muted));

/** @param {{endpoint: Endpoint}} props */
export const EndpointStatus = ({ endpoint }) => html`<span class="badges">
  ${endpoint.status === "disabled" && html`<${Badge} tone="off">Disabled<//>`}
  ${isFailing(endpoint) && html`<${Badge} tone="bad">Failing<//>`}
  ${endpoint.hold === "paused" && html`<${Badge} tone="warn">Paused<//>`}
  ${endpoint.hold === "suspended" && html`<${Badge} tone="bad">Suspended<//>`}
  ${endpoint.muted && html`<${Badge} tone="warn">Muted<//>`}
  ${
    endpoint.status === "active" &&
    !needsAttention(endpoint) &&
    (endpoint.health.lastErrorCode
      ? html`<${Badge} tone="warn">Last attempt failed<//>`
      : html`<${Badge} tone="good">Active<//>`)
  }
</span>`;

/** @param {Endpoint} endpoint */
export const failureOf = ({ health }) =>
  health.failingSince &&
  `${outcome(health.lastErrorCode, null)}, since ${moment(health.failingSince)}`;

/** @param {Endpoint} endpoint */
export function typesOf({ eventTypes }, max = 100) {
  const rest = eventTypes && eventTypes.length > max ? ` and ${eventTypes.length - max} more` : "";
  return eventTypes ? eventTypes.slice(0, max).join(", ") + rest : "All published events";
}

/** The options of a select field. Endpoints that share a name show their id too. @param {Endpoint[]} endpoints */
export const choicesOf = (endpoints) =>
  endpoints.map(({ id, name }) => {
    const isShared = endpoints.some((other) => other.name === name && other.id !== id);
    return [id, isShared ? `${name} (${id})` : name];
  });

export const KINDS = {
  http: "Sent to a URL",
  pull: "Pulled by your code",
  sqs: "Sent to your SQS queue",
  eventbridge: "Sent to your EventBridge bus",
};

/** Where its deliveries go. @param {Endpoint} endpoint */
export const addressOf = ({ url, target }) => url ?? target?.arn ?? "pull";

/** @param {Scope} scope @param {Endpoint} endpoint */
export const pathOf = (scope, { id }) => `${scope.path}/webhook-endpoints/${id}`;
