// The signing secret: shown once, verified by a snippet, and rotated in two steps.

import { post } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { announce } from "../ui/actions.js";
import { DialogButton, FormDialog, InfoDialog, show } from "../ui/dialog.js";
import { Field } from "../ui/forms.js";
import { Card, Copy, Facts, Notice, Secret, Switch } from "../ui/parts.js";
import { html, useState } from "../vendor/preact.js";
import { pathOf } from "./labels.js";
import { PullToken } from "./setup.js";
import { SCHEMES, verifiers } from "./verifiers.js";

const OVERLAPS = [
  ["", "When I activate it"],
  ["3600", "In an hour"],
  ["86400", "In 24 hours"],
  ["604800", "In 7 days"],
];

/** @param {{endpoint: Endpoint}} props */
function Verifier({ endpoint }) {
  const [language, setLanguage] = useState("Node");
  const code = verifiers(endpoint, document.documentElement.dataset.headerPrefix ?? "");
  const actions = html`<${Switch} options=${Object.keys(code)} chosen=${language} onChoose=${setLanguage} />
    <${Copy} text=${code[language]} what="the code" />`;
  return html`<${Card} title="Verify each request" actions=${actions}>
    <pre class="code" tabindex="0">${code[language]}</pre>
  <//>`;
}

/** @param {{endpoint: Endpoint}} props */
const VerifierDialog = ({ endpoint }) =>
  html`<${InfoDialog} wide title="Scheme: ${SCHEMES[endpoint.signatureScheme]}"><${Verifier} endpoint=${endpoint} /><//>`;

/** @param {string} title @param {EndpointWithSecret} endpoint @param {() => void} [onDone] */
export const showSecret = (title, endpoint, onDone) =>
  show(html`<${InfoDialog} once wide title=${title} onDone=${onDone}>
    <${Notice} tone="warn" title="Copy the signing secret now">
      It is not shown again. Your receiver needs it to tell our requests from forgeries.
    <//>
    <${Secret} text=${endpoint.signingSecret} what="the signing secret" />
    ${endpoint.pullToken && html`<${PullToken} token=${endpoint.pullToken} />`}
    ${endpoint.kind !== "eventbridge" && html`<${Verifier} endpoint=${endpoint} />`}
  <//>`);

/** @param {Endpoint} endpoint */
const meanwhile = ({ signatureScheme }) =>
  ["standard", "svix"].includes(signatureScheme)
    ? "Until it takes over, requests carry a signature for each secret, so your receiver can switch at any time."
    : "Until it takes over, requests are signed with the current secret alone. Have your receiver accept both first.";

/** @param {EndpointProps} props */
function Rotate({ scope, endpoint }) {
  /** @param {Values} values */
  async function stage({ overlap }) {
    const body = { activateAfterSeconds: overlap ? Number(overlap) : undefined };
    showSecret("The next secret", await post(`${pathOf(scope, endpoint)}/rotate-secret`, body));
  }
  return html`<${FormDialog} title="Rotate the secret" submit="Make the next secret" onSubmit=${stage}>
    <p>This makes the next secret${endpoint.stagedSecretPrefix && ", in place of the one that is waiting"}.
      ${" "}${meanwhile(endpoint)}</p>
    <${Field} label="It takes over" name="overlap" options=${OVERLAPS} />
  <//>`;
}

/** @param {EndpointProps} props */
function Activate({ scope, endpoint }) {
  const { stagedSecretPrefix } = endpoint;
  async function switchOver() {
    await post(`${pathOf(scope, endpoint)}/activate-secret`, { stagedSecretPrefix });
    announce("Requests are now signed with the new secret.");
  }
  return html`<${FormDialog} title="Activate the next secret" submit="Activate" onSubmit=${switchOver}>
    <p>From now on requests are signed with <code>${stagedSecretPrefix}…</code> alone. A receiver that knows only
      the old secret will refuse them.</p>
  <//>`;
}

/** @param {EndpointProps} props */
export function Signing(props) {
  const { endpoint, scope } = props;
  const { signatureScheme: scheme, stagedSecretActivatesAt: takesOver } = endpoint;
  const actions = html`<${DialogButton} dialog=${VerifierDialog} endpoint=${endpoint} variant="small">Verifier code<//>
    ${scope.may("manage") && html`<${DialogButton} dialog=${Rotate} variant="small" ...${props}>Rotate secret<//>`}`;
  const facts = {
    Scheme: SCHEMES[scheme],
    Header:
      scheme === "body" &&
      html`<code>${`${endpoint.signatureHeader}: ${endpoint.signaturePrefix}<${endpoint.signatureEncoding}>`}</code>`,
    Secret: html`<code>${endpoint.secretPrefix}…</code>`,
    "Next secret":
      endpoint.stagedSecretPrefix &&
      html`<div class="line">
          <code>${endpoint.stagedSecretPrefix}…</code>
          ${scope.may("manage") && html`<${DialogButton} dialog=${Activate} variant="small primary" ...${props}>Activate…<//>`}
        </div>
        <small>${takesOver && `It takes over on ${moment(takesOver)}. `}${meanwhile(endpoint)}</small>`,
  };
  return html`<${Card} title="Signing" actions=${actions}><${Facts} facts=${facts} /><//>`;
}
