import { Statistics } from "../deliveries/statistics.js";
import { isFailing, needsAttention } from "../endpoints/labels.js";
import { AddEndpoint, EndpointTable, NoEndpoints } from "../endpoints/list.js";
import { FindEvent } from "../events/search.js";
import { JobNotices } from "../jobs/notices.js";
import { change, get } from "../lib/api.js";
import { announce } from "../ui/actions.js";
import { DialogButton, FormDialog } from "../ui/dialog.js";
import { orNull } from "../ui/edits.js";
import { Field } from "../ui/forms.js";
import { Card, Facts, Heading, Id, metadataOf, Time } from "../ui/parts.js";
import { Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";

const MAX_ENDPOINTS = 10;

/** @param {Project} project */
const valuesOf = ({ name, alertEmail }) => ({ name, alertEmail: alertEmail ?? "" });

/** @param {{scope: Scope}} props */
function EditProject({ scope: { path, project } }) {
  /** @param {Values} _ @param {Values} edits */
  const save = (_, { name, alertEmail }) =>
    change("PATCH", path, { name, alertEmail: orNull(alertEmail) }).then(() => announce("Saved."));
  return html`<${FormDialog} title="Edit project" submit="Save" onSubmit=${save} readSaved=${() => get(path).then(valuesOf)}>
    <${Field} label="Name" name="name" required initial=${project.name} />
    <${Field} label="Alert address" name="alertEmail" initial=${project.alertEmail}
      hint="It gets a mail when an endpoint starts or stops failing, if this service is set up to send mail." />
  <//>`;
}

/** @param {{scope: Scope}} props */
function Health({ scope }) {
  const active = scope.endpoints.filter(({ status }) => status === "active");
  const needingAttention = active
    .filter(needsAttention)
    .sort((a, b) => Number(isFailing(b)) - Number(isFailing(a)));
  const shown = [...needingAttention, ...active.filter((one) => !needsAttention(one))].slice(
    0,
    MAX_ENDPOINTS,
  );
  const title = needingAttention.length
    ? `Endpoints: ${needingAttention.length} of ${active.length} ${needingAttention.length === 1 ? "needs" : "need"} attention`
    : "No endpoint is failing";
  const all = html`<a class="button small" href="#${scope.path}/endpoints">See all ${scope.endpoints.length}</a>`;
  return html`<${Card} title=${active.length ? title : "No endpoint is active"} actions=${scope.endpoints.length > shown.length && all}>
    ${shown.length > 0 && html`<${EndpointTable} scope=${scope} endpoints=${shown} />`}
    ${!scope.endpoints.length && html`<${NoEndpoints} action=${html`<${AddEndpoint} scope=${scope} />`} />`}
  <//>`;
}

/** @param {PageProps} props */
export function Overview({ scope, query }) {
  const { project } = scope;
  const facts = {
    "Project id": html`<${Id} id=${project.id} />`,
    "Alert address": project.alertEmail,
    Metadata: metadataOf(project.metadata),
    Created: html`<${Time} at=${project.createdAt} />`,
  };
  const edit = html`<${DialogButton} dialog=${EditProject} scope=${scope} variant="small">Edit<//>`;
  return html`<${Heading} title="Overview"><${FindEvent} scope=${scope} /><${Refresh} /><//>
    <${JobNotices} scope=${scope} query=${query} />
    <${Health} scope=${scope} />
    <${Statistics} scope=${scope} query=${query} />
    <${Card} title="Project" actions=${scope.may("provision") && edit}><${Facts} facts=${facts} /><//>`;
}
