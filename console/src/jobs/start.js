// Starting a recovery or a replay.

import { pathOf } from "../endpoints/labels.js";
import { post } from "../lib/api.js";
import { DAY_MS, toField, words } from "../lib/format.js";
import { redirect } from "../lib/router.js";
import { FormDialog } from "../ui/dialog.js";
import { Checkbox, Field } from "../ui/forms.js";
import { html, useState } from "../vendor/preact.js";

function Period() {
  const [since] = useState(() => toField(Date.now() - DAY_MS));
  return html`<div class="pair">
    <${Field} label="From" name="since" type="datetime-local" required initial=${since} />
    <${Field} label="Until" name="until" type="datetime-local" hint="Empty means up to now." />
  </div>`;
}

/** The job's id goes into the address, so that a reload still shows its outcome. @param {EndpointProps} props @param {string} kind @param {Values} period @param {object} [options] */
async function start({ scope, endpoint }, kind, { since, until }, options) {
  const body = { since, until: until || undefined, ...options };
  const job = await post(`${pathOf(scope, endpoint)}/${kind}`, body);
  redirect(`${scope.path}/endpoints/${endpoint.id}?job=${job.id}`);
}

/** @param {EndpointProps} props */
export const Recover = (
  props,
) => html`<${FormDialog} title="Recover failed deliveries" submit="Recover"
  onSubmit=${(/** @type {Values} */ values) => start(props, "recover", values)}>
  <p>Retries every failed delivery to this endpoint that was under way at any time of the period, at a steady pace.</p>
  <${Period} />
<//>`;

/** @param {EndpointProps} props */
export function Replay(props) {
  /** @param {Values} values */
  const replay = (values) =>
    start(props, "replay", values, {
      eventTypes: words(values.eventTypes) ?? undefined,
      includeDelivered: Boolean(values.again),
    });
  return html`<${FormDialog} title="Replay past events" submit="Replay" onSubmit=${replay}>
    <p>Sends the period's events that this endpoint wants and has no delivery for, also from before it existed.</p>
    <${Period} />
    <${Field} label="Only these types" name="eventTypes" placeholder="All that the endpoint wants" />
    <${Checkbox} label="Also send again those that were delivered" name="again" />
  <//>`;
}
