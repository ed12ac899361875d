// What the owner of a pull endpoint, a queue or a bus needs to set up their side.

import { post } from "../lib/api.js";
import { DialogButton, FormDialog, InfoDialog, show } from "../ui/dialog.js";
import { Card, Copy, Facts, Id, Notice, Secret } from "../ui/parts.js";
import { withIndents } from "../ui/payload.js";
import { html } from "../vendor/preact.js";
import { pathOf } from "./labels.js";

/** @param {{token: string}} props */
export const PullToken = ({ token }) => html`<${Notice} tone="warn" title="Copy the pull token now">
    It is not shown again. It can pull and acknowledge this endpoint's deliveries, and nothing else.
  <//>
  <${Secret} text=${token} what="the pull token" />`;

/** @param {{title: string, text: string}} props */
const Snippet = ({ title, text }) => html`<div class="line">
    <strong>${title}</strong><${Copy} text=${text} what=${title.toLowerCase()} />
  </div>
  <pre class="card code" tabindex="0" role="group" aria-label=${title}>${text}</pre>`;

/** @param {EndpointProps} props */
function ReplaceToken({ scope, endpoint }) {
  async function replace() {
    const { pullToken } = await post(`${pathOf(scope, endpoint)}/replace-pull-token`);
    show(
      html`<${InfoDialog} once title="The new pull token"><${PullToken} token=${pullToken} /><//>`,
    );
  }
  return html`<${FormDialog} title="Replace the pull token?" submit="Replace" onSubmit=${replace}>
    <p>The present one stops working at once. Deliveries wait until they are pulled with the new one.</p>
  <//>`;
}

/** @param {EndpointProps} props */
function Pulling(props) {
  /** @param {string} action @param {string} body */
  const curl = (action, body) =>
    `curl ${location.origin}${pathOf(props.scope, props.endpoint)}/${action} \\\n  -H "Authorization: Bearer $PULL_TOKEN" -d '${body}'`;
  const replace = html`<${DialogButton} dialog=${ReplaceToken} variant="small" ...${props}>Replace token…<//>`;
  return html`<${Card} title="Pulling" actions=${props.scope.may("manage") && replace}>
    <div class="stack padded">
      <${Snippet} title="Take deliveries" text=${curl("pull", '{"limit":10}')} />
      <${Snippet} title="Acknowledge them" text=${curl("ack", '{"deliveryIds":["dlv_…"]}')} />
      <small>What is not acknowledged within a minute comes again.</small>
    </div>
  <//>`;
}

/** @param {{target: AwsTarget}} props */
const Role = ({ target }) => html`<${Card} title="The role in your AWS account">
  <${Facts} facts=${{ Role: html`<code>${target.roleArn}</code>`, "External id": html`<${Id} id=${target.externalId} />` }} />
  <div class="stack padded">
    <p>Give the role these two policies, and then send a test.</p>
    <div class="columns">
      <div class="stack"><${Snippet} title="Trust policy" text=${withIndents(target.trustPolicy)} /></div>
      <div class="stack"><${Snippet} title="Permissions policy" text=${withIndents(target.permissionsPolicy)} /></div>
    </div>
  </div>
<//>`;

/** Shows nothing for an HTTP endpoint. @param {EndpointProps} props */
export function SetupInstructions(props) {
  const { kind, target } = props.endpoint;
  return target
    ? html`<${Role} target=${target} />`
    : kind === "pull" && html`<${Pulling} ...${props} />`;
}
