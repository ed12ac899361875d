import { call, get, getAll, nullIfMissing, segment } from "../lib/api.js";
import { count, duration, moment } from "../lib/format.js";
import { memberOf } from "../lib/json.js";
import { useLoad } from "../lib/load.js";
import { go } from "../lib/router.js";
import { Card, Facts, Heading, Id, Notice, Time } from "../ui/parts.js";
import { Payload } from "../ui/payload.js";
import { Refresh, Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { BEYOND_RETRY, endpointOf, nextStep, outcome } from "./labels.js";
import { columns, DeliveryRow, Retry, Skip, Status, withAttempts } from "./row.js";
import { Send } from "./send.js";

/** @param {Scope} scope @param {string} id */
async function read(scope, id) {
  const path = `${scope.path}/webhook-deliveries`;
  const text = await call(`${path}/${segment(id)}`);
  /** @type {Delivery & {event: EventHeader | null, canSendAgain: boolean}} */
  const found = JSON.parse(text);
  const { eventId, endpointId, event } = found;
  const [delivery, alike, first] = await Promise.all([
    withAttempts(scope, found),
    getAll(path, { eventId, endpointId }),
    found.firstInLine && get(`${path}/${found.firstInLine}`).catch(nullIfMissing),
  ]);
  return {
    delivery,
    event,
    first,
    sendable: found.canSendAgain,
    envelope: memberOf(text, "event"),
    latest: alike.reduce((last, one) => (one.createdAt > last.createdAt ? one : last), found),
  };
}

/** @param {{scope: Scope, delivery: Attempted}} props */
function Verdict({ scope, delivery }) {
  const attempts = count(delivery.attemptCount, "attempt");
  const endpoint = endpointOf(scope, delivery);
  const [last] = delivery.attempts;
  if (delivery.status === "delivered") {
    return html`<${Notice} tone="good" title="Delivered after ${attempts}">
      ${delivery.lastStatusCode ? `The receiver answered ${delivery.lastStatusCode}` : "It was acknowledged"} on ${moment(delivery.deliveredAt ?? "")}. If
      nothing came of it, look for the event's id in the receiver's logs.
    <//>`;
  }
  const final = BEYOND_RETRY[delivery.lastErrorCode ?? ""];
  if (final) return html`<${Notice} tone="bad" title="Failed after ${attempts}">${final}<//>`;
  if (delivery.status === "failed") {
    const cause =
      delivery.lastErrorCode === "endpoint_unavailable"
        ? "It waited to be sent or pulled for longer than deliveries are kept."
        : last?.errorDetail;
    return html`<${Notice} tone="bad" title="Failed after ${attempts}">
      ${cause ?? outcome(delivery.lastErrorCode, null)} It is not tried again unless somebody asks for that.
      ${delivery.inLine && " Until it is delivered or skipped, later events of its resource wait."}
    <//>`;
  }
  const prospect =
    (delivery.blockedBy &&
      "The events of its resource are sent one at a time, and this one waits for an earlier one.") ||
    (endpoint?.hold && "It is sent once the endpoint is resumed.") ||
    (endpoint?.kind === "pull"
      ? "It is offered until it is acknowledged."
      : "It is still being tried.");
  return html`<${Notice} tone="warn" title=${nextStep(delivery, endpoint)}>
    ${prospect}
    ${last?.errorCode && " The errors below are from earlier attempts."}
  <//>`;
}

/** @param {{attempt: Attempt, lastUrl: string | null}} props */
const Step = ({ attempt, lastUrl }) => html`<li class=${attempt.errorCode ? "bad" : "good"}>
  <div class="line">
    <strong>${outcome(attempt.errorCode, attempt.statusCode)}</strong>
    <span class="muted">
      Attempt ${attempt.number} · ${duration(attempt.durationMs)} · <${Time} at=${attempt.startedAt} />
    </span>
  </div>
  ${attempt.url && attempt.url !== lastUrl && html`<p>This went to <code>${attempt.url}</code></p>`}
  ${attempt.errorDetail && html`<p>${attempt.errorDetail}</p>`}
  ${
    attempt.responseBody &&
    html`<pre tabindex="0" role="group" aria-label="Response body">${attempt.responseBody}</pre>`
  }
</li>`;

/** @param {Endpoint} endpoint */
const bodyNote = ({ template, bodyFormat }) =>
  template === null
    ? bodyFormat === "data" && "This endpoint is sent the value of “data” alone."
    : "This endpoint is sent what its template makes of this.";

/** @param {PageProps} props */
export function DeliveryPage({ scope, id }) {
  const loaded = useLoad(`delivery ${id}`, () => read(scope, id), {
    isChanging: ({ delivery }) => delivery.status === "pending",
  });
  const back = ["Deliveries", `${scope.path}/deliveries`];
  const page = whenLoaded(loaded, ({ delivery, event, first, envelope, latest }) => {
    const { attempts } = delivery;
    const endpoint = endpointOf(scope, delivery);
    const lastUrl = attempts[0]?.url;
    const facts = {
      Endpoint: endpoint
        ? html`<a href="#${scope.path}/endpoints/${endpoint.id}">${endpoint.name}</a>`
        : html`Deleted endpoint <code>${delivery.endpointId}</code>`,
      "Sent to": lastUrl && html`<code>${lastUrl}</code>`,
      "Its URL now":
        endpoint?.url && endpoint.url !== lastUrl && html`<code>${endpoint.url}</code>`,
      Event: html`<a class="mono" href="#${scope.path}/events/${delivery.eventId}">${delivery.eventId}</a>`,
      Resource: event?.resource && `${event.resource.type} ${event.resource.id}`,
      "Delivery id": html`<${Id} id=${delivery.id} />`,
      Created: html`<${Time} at=${delivery.createdAt} />`,
    };
    const toLatest = html`<a class="button small" href="#${back[1]}/${latest.id}">Open that delivery</a>`;
    return html`<${Verdict} scope=${scope} delivery=${delivery} />
      ${
        first &&
        html`<${Card} title="First delivery for this resource" actions=${
          delivery.blockedBy !== first.id &&
          html`<a class="button small" href="#${back[1]}/${delivery.blockedBy}">The one just ahead</a>`
        }>
          <${Table} columns=${columns("Endpoint")}><${DeliveryRow} scope=${scope} delivery=${first} within="Endpoint" /><//>
        <//>`
      }
      ${latest.id !== id && html`<${Notice} tone="info" action=${toLatest}>It was sent again on ${moment(latest.createdAt)}.<//>`}
      <div class="columns">
        <${Card} title="Attempts" actions=${html`<span class="muted">${count(delivery.attemptCount, "attempt")}</span>`}>
          <ol class="timeline">
            ${delivery.status === "pending" && html`<li class="warn">${nextStep(delivery, endpoint)}</li>`}
            ${attempts.map((attempt) => html`<${Step} key=${attempt.number} attempt=${attempt} lastUrl=${lastUrl} />`)}
            ${attempts.length < delivery.attemptCount && html`<li class="muted">Earlier attempts are not kept.</li>`}
          </ol>
        <//>
        <div class="stack">
          <${Card} title="Details"><${Facts} facts=${facts} /><//>
          ${
            event &&
            html`<${Payload} text=${envelope}
              note=${endpoint && bodyNote(endpoint)} />`
          }
        </div>
      </div>`;
  });
  const { delivery, event, latest, sendable } = loaded.data ?? {};
  return html`<${Heading} title=${delivery?.eventType ?? "Delivery"} back=${back}
      badge=${delivery && html`<${Status} delivery=${delivery} />`}>
      <${Refresh} />
      ${delivery && html`<${Skip} scope=${scope} delivery=${delivery} />`}
      ${delivery && html`<${Retry} scope=${scope} delivery=${delivery} variant="primary" />`}
      ${
        delivery &&
        sendable &&
        latest?.id === id &&
        html`<${Send} scope=${scope} endpoint=${endpointOf(scope, delivery)} event=${event} after=${delivery}
          variant="primary" onSent=${(/** @type {Delivery} */ made) => go(`${back[1]}/${made.id}`)} />`
      }
    <//>
    ${page}`;
}
