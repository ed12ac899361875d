// Creating and editing an endpoint.

import { TypePicker } from "../catalog/picker.js";
import { change, post } from "../lib/api.js";
import { go } from "../lib/router.js";
import { announce } from "../ui/actions.js";
import { FormDialog } from "../ui/dialog.js";
import { Field, into } from "../ui/forms.js";
import { html, useState } from "../vendor/preact.js";
import { FilterAndTemplate } from "./filter-and-template.js";
import { KINDS, pathOf } from "./labels.js";
import { showSecret } from "./signing.js";
import { changes, valuesOf } from "./values.js";
import { SCHEMES } from "./verifiers.js";

/**
 * The kinds in a customer's AWS account.
 * @type {Record<string, { label: string, example: string } | undefined>}
 */
const ARN_FIELDS = {
  sqs: { label: "Queue's ARN", example: "sqs:eu-west-1:123456789012:orders" },
  eventbridge: { label: "Bus's ARN", example: "events:eu-west-1:123456789012:event-bus/default" },
};

/** @typedef {(name: string, label: string, props?: {options?: Values} & Record<string, unknown>) => Children} FieldFactory */

const ON_OFF = { true: "On", false: "Off" };

/** @param {{field: FieldFactory}} props */
function Scheme({ field }) {
  const [scheme, setScheme] = useState("");
  return html`
    ${field("signatureScheme", "Signature scheme", { options: SCHEMES, onChange: into(setScheme), hint: "It cannot be changed later." })}
    ${field("signingSecret", "Existing secret", { hint: "If your receiver has one already." })}
    ${
      scheme === "body" &&
      html`${field("signatureHeader", "Signature header", { placeholder: "X-Hub-Signature-256" })}
        ${field("signaturePrefix", "Before the signature", { placeholder: "sha256=" })}
        ${field("signatureEncoding", "Signature encoding", { options: { hex: "Hex", base64: "Base64" } })}`
    }`;
}

/** @param {{field: FieldFactory}} props */
const Identity = ({ field }) => html`<details>
  <summary>OAuth2 and client certificate</summary>
  <div class="stack">
    <small>None of this is shown again. To change a part of either, type all of its parts.</small>
    <fieldset class="stack" name="oauth2">
    <legend>OAuth2</legend>
    ${field("oauth2.tokenUrl", "Token URL", { hint: "Each request then has a token, got with client credentials." })}
    <div class="pair">
      ${field("oauth2.clientId", "Client id")}
      ${field("oauth2.clientSecret", "Client secret", { type: "password", autocomplete: "new-password" })}
      ${field("oauth2.scope", "Scope")}
      ${field("oauth2.audience", "Audience")}
    </div>
    </fieldset>
    <fieldset class="stack" name="tls">
    <legend>Certificates</legend>
    ${field("tls.clientCertificate", "Client certificate", { rows: 2, hint: "As PEM, with any intermediates." })}
    ${field("tls.clientKey", "Client key", { rows: 2, hint: "As PEM, with no password." })}
    ${field("tls.trustedCa", "Your own CA", { rows: 2, hint: "If it has issued your receiver's certificate." })}
    </fieldset>
  </div>
</details>`;

/** @param {{scope: Scope, endpoint?: Endpoint}} props none for a new one */
function Fields({ scope, endpoint }) {
  const initial = endpoint && valuesOf(endpoint);
  const [kind, setKind] = useState(/** @type {string} */ (endpoint?.kind ?? "http"));
  /** @type {FieldFactory} */
  const field = (
    name,
    label,
    { options, ...props } = {},
  ) => html`<${Field} key=${name} name=${name} label=${label}
    initial=${initial?.[name]} options=${options && (initial ? options : { "": "Default", ...options })}
    ...${props} />`;
  const offersAws = document.documentElement.dataset.aws === "true";
  const kinds = Object.entries(KINDS).filter(([name]) => offersAws || !ARN_FIELDS[name]);
  const isHttp = kind === "http";
  const arn = ARN_FIELDS[kind];
  return html`
    ${field("name", "Name", { required: true, maxlength: 256 })}
    ${!endpoint && html`<${Field} name="kind" label="Kind" options=${kinds} onChange=${into(setKind)} />`}
    ${isHttp && field("url", "URL", { required: true, type: "url", placeholder: "https://example.com/webhooks" })}
    ${
      arn &&
      html`${field("target.arn", arn.label, { required: true, placeholder: `arn:aws:${arn.example}` })}
        ${field("target.roleArn", "Role's ARN", {
          required: true,
          placeholder: "arn:aws:iam::123456789012:role/webhooks",
          hint: "It need not exist yet. The endpoint's page has the policies to give it.",
        })}`
    }
    <${TypePicker} initial=${initial?.eventTypes ?? ""}
      hint="Exact names, or prefixes such as invoice.*. Leave it empty for ${initial ? "all published events" : "the default, usually all events"}." />
    <details>
      <summary>More options</summary>
      <div class="stack">
        ${
          isHttp &&
          field("headers", "Extra headers", {
            rows: 2,
            placeholder: "Authorization: Bearer …",
            hint: "One to a line. Values are not shown here again: to change one, type them all.",
          })
        }
        <div class="pair">
          ${field("rateLimitPerSecond", "Requests a second, at most", { type: "number", min: 1, max: 500 })}
          ${field("bodyFormat", "Body", { options: { envelope: "Whole envelope", data: "Data alone" }, hint: "Unless there is a template." })}
          ${isHttp && field("captureResponseBody", "Keep response bodies", { options: ON_OFF, hint: "The first 4 KiB of each." })}
          ${kind !== "pull" && field("circuitBreaker", "Circuit breaker", { options: ON_OFF, hint: "Holds deliveries in a long outage." })}
          ${field("channels", "Channels", { hint: "If any, only their events are sent." })}
          ${field("alias", "Alias", { hint: "Your own id for it." })}
          ${
            !endpoint &&
            html`<${Field} name="ordering" label="Order" options=${{ "": "Any", resource: "By resource" }}
                hint="By resource, an event waits for those before it, also failed ones. It cannot be changed later." />
              <${Scheme} field=${field} />`
          }
        </div>
      </div>
    </details>
    <${FilterAndTemplate} scope=${scope} endpoint=${endpoint} initial=${initial} />
    ${isHttp && html`<${Identity} field=${field} />`}`;
}

/** @param {{scope: Scope}} props */
export function CreateEndpoint({ scope }) {
  /** @param {Values} values @param {Values} edits */
  async function create(values, edits) {
    const endpoint = await post(`${scope.path}/webhook-endpoints`, changes(values, edits));
    showSecret("Endpoint created", endpoint, () => go(`${scope.path}/endpoints/${endpoint.id}`));
  }
  return html`<${FormDialog} title="Add an endpoint" submit="Create" onSubmit=${create}><${Fields} scope=${scope} /><//>`;
}

/** @param {EndpointProps & {read: () => Promise<Endpoint>}} props */
export function EditEndpoint({ scope, endpoint, read }) {
  /** @param {Values} values @param {Values} edits */
  async function save(values, edits) {
    await change("PATCH", pathOf(scope, endpoint), changes(values, edits));
    announce("Saved.");
  }
  return html`<${FormDialog} title="Edit endpoint" submit="Save" onSubmit=${save} readSaved=${() => read().then(valuesOf)}>
    <${Fields} scope=${scope} endpoint=${endpoint} />
  <//>`;
}
