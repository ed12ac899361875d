import { outcome } from "../deliveries/labels.js";
import { Statistics } from "../deliveries/statistics.js";
import { JobNotices } from "../jobs/notices.js";
import { Recover, Replay } from "../jobs/start.js";
import { call, post, segment } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { memberOf, withEmoji } from "../lib/json.js";
import { useLoad } from "../lib/load.js";
import { Action, announce } from "../ui/actions.js";
import { DialogButton } from "../ui/dialog.js";
import { Card, Facts, Heading, Id, metadataOf, Notice, Time } from "../ui/parts.js";
import { withIndents } from "../ui/payload.js";
import { Refresh, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { Activity } from "./activity.js";
import { BlockedResources } from "./blocked.js";
import { EditEndpoint } from "./form.js";
import { addressOf, EndpointStatus, isFailing, KINDS, pathOf, typesOf } from "./labels.js";
import { SetupInstructions } from "./setup.js";
import { Signing } from "./signing.js";
import { Stopping, Unmute } from "./stopping.js";
import { SendTest } from "./test.js";

const BODIES = { data: "Data alone", envelope: "Whole envelope" };

/** @param {EndpointProps} props */
function StateNotices(props) {
  const { hold, disabledAt, muted, pausedWhileMuted, health } = props.endpoint;
  return html`
    ${
      isFailing(props.endpoint) &&
      html`<${Notice} tone="bad" title="Failing since ${moment(health.failingSince ?? "")}">
        ${
          props.endpoint.ordering
            ? "Every attempt since then has failed, or later events wait for a failed delivery."
            : "Every attempt since then has failed."
        }${" "}
        The last error: ${outcome(health.lastErrorCode, null)}. Open a delivery
        below to see what to fix.
      <//>`
    }
    ${
      hold &&
      !pausedWhileMuted &&
      html`<${Notice} tone="warn" title=${hold === "paused" ? "Paused: nothing is being sent" : "Suspended after a long run of failures"}>
        Deliveries wait and use no attempts, for as long as history is kept. Resuming sends them all.
        ${hold === "suspended" && " One is tried now and then, and sending resumes by itself when that succeeds."}
      <//>`
    }
    ${
      muted &&
      !disabledAt &&
      html`<${Notice} tone="warn" title="Muted" action=${props.scope.may("manage") && html`<${Unmute} ...${props} />`}>
        New events are not sent here, and do not wait for it.
        ${pausedWhileMuted && " Earlier ones, and tests, wait until it is unmuted."}
      <//>`
    }
    ${
      disabledAt &&
      html`<${Notice} tone="info" title="Disabled on ${moment(disabledAt)}">
        Later events are not sent here. Earlier ones still are, unless the endpoint is paused.
      <//>`
    }`;
}

/** @param {EndpointProps} props */
function Actions(props) {
  const { hold, status, pausedWhileMuted } = props.endpoint;
  const [action, label, message] = hold
    ? ["resume", "Resume", "Resumed."]
    : ["pause", "Pause", "Paused."];
  const toggle = () =>
    post(`${pathOf(props.scope, props.endpoint)}/${action}`).then(() => announce(message));
  return html`<${DialogButton} dialog=${Recover} ...${props}>Recover…<//>
    ${status === "active" && html`<${DialogButton} dialog=${Replay} ...${props}>Replay…<//>`}
    ${!pausedWhileMuted && html`<${Action} does=${toggle}>${label}<//>`}
    ${status === "active" && html`<${DialogButton} dialog=${SendTest} variant="primary" ...${props}>Send test<//>`}`;
}

/** @param {EndpointProps} props */
function Settings(props) {
  const { endpoint, scope } = props;
  const isHttp = endpoint.kind === "http";
  const facts = {
    Kind: KINDS[endpoint.kind],
    "Event types": typesOf(endpoint),
    Channels: endpoint.channels?.join(", "),
    "Content filter": endpoint.filter && html`<code>${endpoint.written?.filter}</code>`,
    Order: endpoint.ordering && "By resource",
    "Extra headers": isHttp && (Object.keys(endpoint.headers ?? {}).join(", ") || "None"),
    OAuth2: endpoint.oauth2 && "Client credentials",
    "Client certificate": endpoint.tls?.clientCertificate && "Set",
    "Own CA": endpoint.tls?.trustedCa && "Set",
    "Rate limit": endpoint.rateLimitPerSecond ? `${endpoint.rateLimitPerSecond} a second` : "None",
    Body: endpoint.template === null ? BODIES[endpoint.bodyFormat] : "From a template",
    "Response bodies": isHttp && (endpoint.captureResponseBody ? "Kept" : "Not kept"),
    "Circuit breaker": endpoint.kind !== "pull" && (endpoint.circuitBreaker ? "On" : "Off"),
    "Endpoint id": html`<${Id} id=${endpoint.id} />`,
    Alias: endpoint.alias,
    Metadata: metadataOf(endpoint.metadata),
    Created: html`<${Time} at=${endpoint.createdAt} />`,
  };
  const edit = html`<${DialogButton} dialog=${EditEndpoint} read=${() => read(scope, endpoint.id)} variant="small" ...${props}>Edit<//>`;
  return html`<${Card} title="Settings" actions=${scope.may("manage") && endpoint.status === "active" && edit}>
    <${Facts} facts=${facts} />
  <//>`;
}

/** @param {Scope} scope @param {string} id @returns {Promise<Endpoint>} */
async function read(scope, id) {
  const text = await call(`${scope.path}/webhook-endpoints/${segment(id)}`);
  /** @param {string} name */
  const asText = (name) => withEmoji(memberOf(text, name)).replace(/^null$/, "");
  return {
    ...JSON.parse(text),
    written: { filter: asText("filter"), template: withIndents(asText("template")) },
  };
}

/** @param {PageProps} props */
export function EndpointPage({ scope: projectScope, id, query }) {
  // The endpoint can be suspended, or its health can change, at any time.
  /** @type {Loaded<Endpoint>} */
  const loaded = useLoad(`endpoint ${id}`, () => read(projectScope, id), {
    isChanging: () => true,
  });
  const endpoint = loaded.data;
  const scope = { ...projectScope, endpoints: endpoint ? [endpoint] : [] };
  const props = { scope, endpoint };
  return html`<${Heading} title=${endpoint?.name ?? "Endpoint"} back=${["Endpoints", `${scope.path}/endpoints`]}
      badge=${endpoint && html`<${EndpointStatus} endpoint=${endpoint} />`}
      about=${endpoint && html`<code>${addressOf(endpoint)}</code>`}>
      <${Refresh} />${endpoint && scope.may("manage") && html`<${Actions} ...${props} />`}
    <//>
    ${whenLoaded(
      loaded,
      () => html`<${StateNotices} ...${props} />
        <${JobNotices} ...${props} query=${query} />
        ${endpoint?.ordering && html`<${BlockedResources} ...${props} />`}
        <${Statistics} ...${props} query=${query} />
        <${Activity} ...${props} />
        <${SetupInstructions} ...${props} />
        <div class="columns">
          <${Settings} ...${props} />
          <div class="stack">${endpoint?.kind !== "eventbridge" && html`<${Signing} ...${props} />`}${scope.may("manage") && html`<${Stopping} ...${props} />`}</div>
        </div>`,
    )}`;
}
