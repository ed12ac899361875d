import { change, get, post, withQuery } from "../lib/api.js";
import { useList, useLoad } from "../lib/load.js";
import { announce } from "../ui/actions.js";
import { DialogButton, FormDialog, InfoDialog, show } from "../ui/dialog.js";
import { Checkbox, Field } from "../ui/forms.js";
import { Badge, Empty, Heading, Notice, Secret, Time } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html, useEffect, useState } from "../vendor/preact.js";

const TYPING_MS = 300;

const SCOPES = {
  publish: "Publish events.",
  read: "Read projects, endpoints, events with their data, deliveries and jobs.",
  manage: "Read, and change endpoints, retry and replay.",
  provision: "Manage, and change projects, members and portal links.",
  erase: "Erase events and projects.",
};

/** @param {string} q @returns {Promise<Page<Project>>} */
const projectsLike = (q) => get(withQuery("/projects", { q, limit: 100 }));

/** The id of the one project that has this id, or else this name. @param {string} text */
async function projectNamed(text) {
  const { items, nextCursor } = await projectsLike(text);
  if (items.some(({ id }) => id === text)) return text;
  const named = items.filter(({ name }) => name.toLowerCase() === text.toLowerCase());
  if (named.length === 1 && !nextCursor) return named[0].id;
  throw new Error(
    items.length || nextCursor
      ? "That could mean another project too. Choose one of the suggestions in 'projectId', or give its id."
      : "No project's name or id is like the one in 'projectId'.",
  );
}

/** @param {{disabled: boolean}} props */
function ProjectField({ disabled }) {
  const [typed, setTyped] = useState("");
  const [sought, seek] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => seek(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const { data } = useLoad(`projects like ${sought}`, () => projectsLike(sought), { steady: true });
  return html`<${Field} label="Project" name="projectId" required maxlength="256" disabled=${disabled}
    placeholder="Its name or id" suggestions=${data?.items.map(({ id, name }) => [id, name]) ?? []}
    onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => setTyped(target.value)} />`;
}

function NewKey() {
  const [all, setAll] = useState(false);
  /** @param {Values} values */
  async function create(values) {
    const scopes = Object.keys(SCOPES).filter((scope) => values[scope]);
    if (!scopes.length) throw new Error("Tick at least one thing that the key may do.");
    const reach = all ? { allProjects: true } : { projectId: await projectNamed(values.projectId) };
    const { key } = await post("/api-keys", {
      name: values.name,
      ...reach,
      scopes,
      expiresAt: values.expiresAt || undefined,
    });
    show(html`<${InfoDialog} once title="API key created">
      <${Notice} tone="warn" title="Copy the key now">It is not shown again.<//>
      <${Secret} text=${key} what="the key" />
    <//>`);
  }
  return html`<${FormDialog} title="New API key" submit="Create" onSubmit=${create}>
    <${Field} label="Name" name="name" required />
    <${ProjectField} disabled=${all} />
    <${Checkbox} label="For all projects" checked=${all} onChange=${() => setAll(!all)} />
    <fieldset class="field">
      <legend>Scopes</legend>
      ${Object.entries(SCOPES).map(([scope, hint]) => html`<${Checkbox} label=${scope} name=${scope} hint=${hint} defaultChecked=${scope === "publish"} />`)}
    </fieldset>
    <${Field} label="Expires" name="expiresAt" type="datetime-local" hint="Empty means that it lasts until it is deleted." />
  <//>`;
}

/** @param {{apiKey: ApiKey}} props */
const Delete = ({
  apiKey: { id, name, keyPrefix },
}) => html`<${FormDialog} title="Delete this key?" submit="Delete" variant="danger"
  onSubmit=${() => change("DELETE", `/api-keys/${id}`).then(() => announce("The key is deleted."))}>
  <p>Whatever uses <strong><bdi>${name}</bdi></strong>, which starts with <code>${keyPrefix}</code>, is refused from its next call on.
    The portal links and sign-in links that it made stop working too.</p>
<//>`;

/** @param {ApiKey} key */
function expiry({ expiresAt }) {
  if (!expiresAt) return "Never expires";
  const label =
    Date.parse(expiresAt) > Date.now() ? "Expires" : html`<${Badge} tone="bad">Expired<//>`;
  return html`${label} <${Time} at=${expiresAt} />`;
}

/** @param {ApiKey} key */
const row = (key) => html`<tr key=${key.id}>
  <td class="lead">${key.name}<small class="mono">${key.keyPrefix}…</small></td>
  <td class="text">${key.projectId ? html`<a class="mono" href="#/projects/${key.projectId}/overview">${key.projectId}</a>` : "All projects"}</td>
  <td>${key.scopes.join(", ")}</td>
  <td class="muted">${expiry(key)}</td>
  <td class="muted"><${Time} at=${key.createdAt} /></td>
  <td class="buttons"><${DialogButton} dialog=${Delete} apiKey=${key} variant="small">Delete…<//></td>
</tr>`;

export function ApiKeys() {
  const list = useList("/api-keys", (cursor) => get(withQuery("/api-keys", { cursor })));
  const empty = html`<${Empty} title="No API keys yet">Make one for each backend or tool, with the scopes that it needs.<//>`;
  return html`<${Heading} title="API keys" about="Each may do what its scopes allow, in one project or in all.">
      <${Refresh} /><${DialogButton} dialog=${NewKey} variant="primary">New API key<//>
    <//>
    <div class="card">
      <${List} list=${list} columns=${["Name", "Project", "Scopes", "Expiry", "Created", ""]} row=${row} empty=${empty} />
    </div>`;
}
