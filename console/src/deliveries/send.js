// Sending an event by hand: to an endpoint that never got it, or once more to one that did.

import { addressOf } from "../endpoints/labels.js";
import { post } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { announce } from "../ui/actions.js";
import { DialogButton, FormDialog } from "../ui/dialog.js";
import { Notice } from "../ui/parts.js";
import { html } from "../vendor/preact.js";

/** @typedef {EndpointProps & {event: EventHeader, after?: Delivery, onSent?: (made: Delivery) => void}} SendProps */

/**
 * The call names the delivery that it follows, so the event is sent once even if two pages ask. @param {SendProps}
 * props
 */
function SendDialog({ scope, endpoint, event, after, onSent }) {
  async function send() {
    const path = `${scope.path}/webhook-endpoints/${endpoint.id}/events/${event.id}/send`;
    try {
      const made = await post(path, { after: after?.id });
      announce(endpoint.hold ? "It is sent once the endpoint is resumed." : "It is on its way.");
      onSent?.(made);
    } catch (error) {
      if (/** @type {{code?: string}} */ (error).code !== "already_sent") throw error;
      announce("That had been asked for already, and is sent only once.");
    }
  }
  return html`<${FormDialog} title=${after ? "Send this event again?" : "Send this event now?"} submit="Send" onSubmit=${send}>
    <p>It goes to <strong><bdi>${endpoint.name}</bdi></strong>, at <code>${addressOf(endpoint)}</code></p>
    ${
      after?.deliveredAt &&
      html`<${Notice} tone="info">It was delivered on ${moment(after.deliveredAt)}. Its id stays
        the same, so a receiver that drops repeats will drop this one.<//>`
    }
    ${endpoint.ordering && html`<${Notice} tone="warn">It is sent outside its resource's order, so it may come after later events.<//>`}
  <//>`;
}

/**
 * Shown where the API says `canSend` or `canSendAgain`. @param {Omit<SendProps, "endpoint"> & {endpoint?: Endpoint,
 * variant: string}} props
 */
export function Send(props) {
  const { scope, endpoint, after } = props;
  const possible = scope.may("manage") && endpoint;
  return (
    possible &&
    html`<${DialogButton} dialog=${SendDialog} ...${props}>${after ? "Send again" : "Send now"}<//>`
  );
}
