// The ways to stop an endpoint's deliveries that lose events, unlike a pause.

import { change, post } from "../lib/api.js";
import { redirect } from "../lib/router.js";
import { forgetVisits } from "../lib/visits.js";
import { Action, announce } from "../ui/actions.js";
import { DialogButton, FormDialog } from "../ui/dialog.js";
import { Card, Notice } from "../ui/parts.js";
import { html } from "../vendor/preact.js";
import { addressOf, pathOf } from "./labels.js";

const PAUSE = html`<${Notice} tone="info">To stop all requests and lose no event, pause the endpoint instead.<//>`;

/** @param {EndpointProps} props @param {boolean} muted */
const mute = ({ scope, endpoint }, muted) =>
  change("PATCH", pathOf(scope, endpoint), { muted }).then(() =>
    announce(muted ? "Muted." : "Unmuted. Replay can send what it has missed."),
  );

/** @param {EndpointProps} props */
export const Unmute = (props) =>
  html`<${Action} variant="small" does=${() => mute(props, false)}>Unmute<//>`;

/** @param {EndpointProps} props */
const Mute = (
  props,
) => html`<${FormDialog} title="Mute this endpoint?" submit="Mute" onSubmit=${() => mute(props, true)}>
  <p>Events that are published while it is muted are not sent to it, also not afterwards, unless you
    replay them. Pending deliveries go on.</p>
  ${PAUSE}
<//>`;

/** @param {EndpointProps} props */
const Disable = ({ scope, endpoint }) => html`<${FormDialog} title="Disable this endpoint for good?"
  submit="Disable for good" variant="danger"
  onSubmit=${() => post(`${pathOf(scope, endpoint)}/disable`).then(() => announce("Disabled."))}>
  <p><strong>It stops</strong> deliveries of the events that occur from now on. It cannot be undone.</p>
  <p><strong>It does not stop</strong> pending deliveries, which go on being attempted, or those of
    events that occurred earlier. Failed ones can still be retried, and the history stays.</p>
  ${PAUSE}
<//>`;

/** @param {EndpointProps} props */
function Delete({ scope, endpoint }) {
  async function remove() {
    await change("DELETE", pathOf(scope, endpoint));
    forgetVisits();
    redirect(`${scope.path}/endpoints`);
    announce("The endpoint is deleted.");
  }
  return html`<${FormDialog} title="Delete this endpoint?" submit="Delete for good" variant="danger" onSubmit=${remove}>
    <p>Requests to <strong><bdi>${endpoint.name}</bdi></strong>, at <code>${addressOf(endpoint)}</code>, stop at
      once, and its pending deliveries fail. Its URL, secrets and headers are erased. This cannot be undone.</p>
    ${PAUSE}
  <//>`;
}

/** @param {EndpointProps} props */
export function Stopping(props) {
  const { status, muted } = props.endpoint;
  /** @param {string} label @param {Function} dialog @param {string} effect */
  const way = (label, dialog, effect, variant = "wrong") => html`<li key=${label}>
    <span>${effect}</span><${DialogButton} dialog=${dialog} variant="small ${variant}" ...${props}>${label}<//>
  </li>`;
  return html`<${Card} title="Stop sending">
    <ul class="ways">
      ${status === "active" && !muted && way("Mute…", Mute, "Skip new events for a while.", "")}
      ${status === "active" && way("Disable…", Disable, "Skip new events for good, and keep the endpoint.")}
      ${way("Delete…", Delete, "Stop sending, and erase its URL and secrets.")}
    </ul>
  <//>`;
}
