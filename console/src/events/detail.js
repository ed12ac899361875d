import { endpointOf } from "../deliveries/labels.js";
import { columns, DeliveryRow, withAttempts } from "../deliveries/row.js";
import { Send } from "../deliveries/send.js";
import { call, getAll, mapInBatches, segment } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { DialogButton } from "../ui/dialog.js";
import { Badge, Card, Empty, Facts, Heading, Id, Time } from "../ui/parts.js";
import { Payload } from "../ui/payload.js";
import { Refresh, Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { EraseEvent } from "./erase.js";

/** Each delivery's URL costs a call. Further deliveries show their URL only on their own page. */
const MAX_DELIVERIES_WITH_URL = 25;

/** The API's reasons why an endpoint did not get an event. @type {Values} */
const REASONS = {
  created_later: "It was created after the event occurred.",
  disabled: "It was disabled before the event occurred.",
  test_for_another: "The test was for another endpoint.",
  event_types: "Its event types left this one out.",
  channels: "The event had none of its channels.",
  muted: "It was muted at the time.",
  too_many_subscribers: "A service event goes to five endpoints at most, and others came first.",
  filter: "It was left out by its content filter.",
  filter_too_costly: "Content filters take too long on this event to tell here.",
  event_erased: "The event has been erased, so the reason is no longer known.",
};

/** @typedef {{text: string, event: EventHeader, deliveries: Delivery[], attempted: Attempted[]}} Found */

/** @param {Scope} scope @param {string} id @param {Found} [before] @returns {Promise<Found>} */
async function read(scope, id, before) {
  const path = `${scope.path}/events/${segment(id)}`;
  const text = await call(path);
  /** @type {Delivery[]} */
  const all = await getAll(`${scope.path}/webhook-deliveries`, { eventId: id });
  const attempted = await mapInBatches(all.slice(0, MAX_DELIVERIES_WITH_URL), (one) =>
    withAttempts(scope, one, before?.attempted),
  );
  const deliveries = [...attempted, ...all.slice(MAX_DELIVERIES_WITH_URL)];
  /** @type {EventHeader} */
  const event = JSON.parse(text);
  return { text, event, deliveries, attempted };
}

/** @param {{scope: Scope, routing: Routing[]} & Found} props */
function Routes({ scope, event, deliveries, routing }) {
  const routes = new Map(routing.map((one) => [one.endpointId, one]));
  /** @param {Delivery} delivery */
  const sent = (
    delivery,
  ) => html`<${DeliveryRow} key=${delivery.id} scope=${scope} delivery=${delivery} within="Event">
    ${
      routes.get(delivery.endpointId)?.latestDeliveryId === delivery.id &&
      routes.get(delivery.endpointId)?.canSend &&
      html`<${Send} scope=${scope} endpoint=${endpointOf(scope, delivery)} event=${event} after=${delivery} variant="small" />`
    }
  <//>`;
  /** @param {Endpoint} endpoint */
  const unsent = (endpoint) => html`<tr key=${endpoint.id}>
    <td class="lead"><a href="#${scope.path}/endpoints/${endpoint.id}">${endpoint.name}</a></td>
    <td class="muted sentence">
      ${REASONS[routes.get(endpoint.id)?.reason ?? ""] ?? "The event is for it, but it has no delivery yet."}
    </td>
    <td class="buttons">${routes.get(endpoint.id)?.canSend && html`<${Send} scope=${scope} endpoint=${endpoint} event=${event} variant="small" />`}</td>
  </tr>`;
  const others = scope.endpoints.filter(
    ({ id }) => routes.has(id) && !deliveries.some((one) => one.endpointId === id),
  );
  return html`<${Card} title="Where it went">
      ${
        deliveries.length
          ? html`<${Table} columns=${columns("Event")}>${deliveries.map(sent)}<//>`
          : html`<${Empty} title="It has no deliveries">
              ${others.length ? "The reason for each endpoint is below." : "This project has no endpoints."}
            <//>`
      }
    <//>
    ${
      others.length > 0 &&
      html`<${Card} title="Where it did not go">
        <${Table} columns=${["Endpoint", "Why", ""]}>${others.map(unsent)}<//>
      <//>`
    }`;
}

/** @param {PageProps} props */
export function EventPage({ scope, id }) {
  /** @type {Loaded<Found>} */
  const loaded = useLoad(`event ${id}`, (before) => read(scope, id, before), {
    isChanging: ({ deliveries }) => deliveries.some(({ status }) => status === "pending"),
  });
  /** @type {Loaded<Routing[]>} */
  const routes = useLoad(
    `routing ${id}`,
    () => getAll(`${scope.path}/events/${segment(id)}/routing`),
    {
      isExpensive: () => true,
    },
  );
  const event = loaded.data?.event;
  const resource = event?.resource && `${event.resource.type} ${event.resource.id}`;
  return html`<${Heading} title=${event?.type ?? "Event"} about=${resource} back=${["Events", `${scope.path}/events`]}
      badge=${event?.erased && html`<${Badge} tone="off">Erased<//>`}>
      <${Refresh} />
      ${
        event &&
        !event.erased &&
        scope.may("erase") &&
        html`<${DialogButton} dialog=${EraseEvent} scope=${scope} event=${event} variant="wrong">Erase…<//>`
      }
    <//>
    ${whenLoaded(loaded, (found) => {
      const facts = {
        "Event id": html`<${Id} id=${id} />`,
        Resource: resource,
        Occurred: html`<${Time} at=${found.event.occurredAt} />`,
        Version: found.event.version,
      };
      return html`${whenLoaded(routes, (routing) => html`<${Routes} scope=${scope} routing=${routing} ...${found} />`)}
        <div class="columns">
          <${Card} title="Details"><${Facts} facts=${facts} /><//>
          <${Payload} text=${found.text} />
        </div>`;
    })}`;
}
