// A delivery in a table, and its Retry button.

import { getAll, post } from "../lib/api.js";
import { count } from "../lib/format.js";
import { Action, announce } from "../ui/actions.js";
import { DialogButton, FormDialog } from "../ui/dialog.js";
import { Badge, Published } from "../ui/parts.js";
import { html } from "../vendor/preact.js";
import { endpointOf, nextStep, outcome, STATUSES } from "./labels.js";

/** @param {"Event" | "Endpoint"} [within] what all the rows share, which gets no column */
export const columns = (within) =>
  ["Event", "Endpoint", "Status", "Last result", "Published", ""].filter((name) => name !== within);

/**
 * Attempts cost a call for each delivery, so they are read again only when there are more.
 * @param {Scope} scope
 * @param {Delivery} delivery
 * @param {Attempted[]} [known]
 * @returns {Promise<Attempted>}
 */
export async function withAttempts(scope, delivery, known = []) {
  const { id, attemptCount } = delivery;
  const same = known.find((one) => one.id === id && one.attemptCount === attemptCount);
  const path = `${scope.path}/webhook-deliveries/${id}/attempts`;
  return { ...delivery, attempts: same?.attempts ?? (attemptCount ? await getAll(path) : []) };
}

/** @param {{delivery: Delivery}} props */
export function Status({ delivery }) {
  const { tone, label } = STATUSES[delivery.status];
  return html`<${Badge} tone=${tone}>${label}<//>`;
}

/** @param {{scope: Scope, delivery: Delivery, variant: string}} props */
export function Retry({ scope, delivery, variant }) {
  const endpoint = endpointOf(scope, delivery);
  async function retry() {
    await post(`${scope.path}/webhook-deliveries/${delivery.id}/retry`);
    announce(`Retry requested.${endpoint?.hold ? " It waits until the endpoint is resumed." : ""}`);
  }
  // While the endpoint is paused or suspended, a pending delivery would only go on waiting.
  const helps = delivery.status === "failed" || !endpoint?.hold;
  const offered = scope.may("manage") && delivery.canRetry && helps;
  return offered && html`<${Action} variant=${variant} does=${retry}>Retry<//>`;
}

/** @param {{scope: Scope, delivery: Delivery}} props */
function SkipDialog({ scope, delivery }) {
  async function skip() {
    await post(`${scope.path}/webhook-deliveries/${delivery.id}/skip`);
    announce("Skipped. Those behind it go ahead.");
  }
  return html`<${FormDialog} title="Skip this delivery?" submit="Skip" variant="danger" onSubmit=${skip}>
    <p>The event <code>${delivery.eventId}</code> is not tried again, and later events of its resource are sent without it.</p>
  <//>`;
}

/**
 * Offered for the head of an ordering group, once it has failed at least once. @param {{scope: Scope, delivery:
 * Delivery, variant: string}} props
 */
export const Skip = (props) =>
  props.scope.may("manage") &&
  props.delivery.canSkip &&
  props.delivery.lastErrorCode &&
  endpointOf(props.scope, props.delivery) &&
  html`<${DialogButton} dialog=${SkipDialog} ...${props}>Skip…<//>`;

/** @param {Delivery} delivery */
function lastResult({ status, attemptCount, lastErrorCode, lastStatusCode }) {
  if (!attemptCount && !lastErrorCode) return html`<span class="muted">Not attempted yet</span>`;
  const result = outcome(lastErrorCode, lastStatusCode);
  return html`<span class=${{ pending: "muted", failed: "wrong", delivered: "" }[status]}>
      ${status === "pending" ? `Earlier: ${result}` : result}
    </span>
    <small>${count(attemptCount, "attempt")}</small>`;
}

/** @param {{scope: Scope, delivery: Delivery & Partial<Attempted>, within?: "Event" | "Endpoint", children?: Children}} props */
export function DeliveryRow({ scope, delivery, within, children }) {
  const endpoint = endpointOf(scope, delivery);
  const endpointName = endpoint?.name ?? `Deleted endpoint ${delivery.endpointId}`;
  const [lead, under] =
    within === "Event"
      ? [endpointName, delivery.attempts?.[0]?.url]
      : [delivery.eventType, delivery.eventId];
  return html`<tr>
    <td class="lead">
      <a class="whole" href="#${scope.path}/deliveries/${delivery.id}">${lead}</a>
      <small class="mono">${under}</small>
    </td>
    ${!within && html`<td class="text">${endpointName}</td>`}
    <td>
      <${Status} delivery=${delivery} />
      ${delivery.status === "pending" && html`<small>${nextStep(delivery, endpoint)}</small>`}
      ${delivery.status === "failed" && delivery.inLine && html`<small class="wrong">Blocks its resource</small>`}
    </td>
    <td>${lastResult(delivery)}</td>
    <td class="muted"><${Published} at=${delivery.eventAcceptedAt} other=${delivery.createdAt} called="Queued" /></td>
    <td class="buttons"><${Retry} scope=${scope} delivery=${delivery} variant="small" /><${Skip} scope=${scope} delivery=${delivery} variant="small" />${children}</td>
  </tr>`;
}
