// The start page.

import { change, get, post, withQuery } from "../lib/api.js";
import { useList } from "../lib/load.js";
import { mayEverywhere, me } from "../lib/rights.js";
import { go } from "../lib/router.js";
import { forgetVisits } from "../lib/visits.js";
import { announce, Redirect } from "../ui/actions.js";
import { DialogButton, FormDialog } from "../ui/dialog.js";
import { Find, NoMatch } from "../ui/filters.js";
import { Field } from "../ui/forms.js";
import { Card, Empty, Heading, Id, Time } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { Failing } from "./failing.js";

function NewProject() {
  /** @param {Values} values */
  async function create({ name, id }) {
    const project = await post("/projects", { name, id: id || undefined });
    go(`/projects/${project.id}/overview`);
  }
  return html`<${FormDialog} title="New project" submit="Create" onSubmit=${create}>
    <${Field} label="Name" name="name" required />
    <${Field} label="Id" name="id" hint="Your own id for this customer. Leave it empty to have one made." />
  <//>`;
}

/** @param {{project: Project}} props */
function Erase({ project: { id, name } }) {
  /** @param {Values} values */
  async function confirmed(values) {
    if (values.id !== id) throw new Error("That is not this project's id. Nothing was erased.");
    forgetVisits();
    await change("DELETE", `/projects/${id}`);
    announce("The project is being erased.");
  }
  return html`<${FormDialog} title="Erase this project?" submit="Erase for good" variant="danger" onSubmit=${confirmed}>
    <p>Publishing, sending and access stop within seconds for <strong><bdi>${name}</bdi></strong>. Its events,
      deliveries, endpoints and members are then removed. This cannot be undone.</p>
    <${Field} label="Type its id, ${id}, to confirm" name="id" required />
  <//>`;
}

/** @param {Project} project */
const row = (project) => html`<tr key=${project.id}>
  <td class="lead"><a class="whole" href="#/projects/${project.id}/overview">${project.name}</a></td>
  <td class="text sentence"><${Id} id=${project.id} /></td>
  <td class="muted"><${Time} at=${project.createdAt} /></td>
  <td class="buttons">
    ${mayEverywhere("erase") && html`<${DialogButton} dialog=${Erase} project=${project} variant="small">Erase…<//>`}
  </td>
</tr>`;

/** @param {{query: URLSearchParams}} props */
function NoProjects({ query }) {
  const q = query.get("q");
  if (q) {
    return html`<${NoMatch} title="No project matches" query=${query} filters=${{ q }}>No project's name or id holds that. To find an event or a delivery, open its project first.<//>`;
  }
  return me.allProjects
    ? html`<${Empty} title="No projects yet">There is one for each customer that receives your webhooks.<//>`
    : html`<${Empty} title="You are not a member of any project">Ask whoever gave you access to add you to one.<//>`;
}

/** @param {{landing: boolean, query: URLSearchParams}} props on landing, a member of one project goes straight to it */
export function Projects({ landing, query }) {
  const q = query.get("q");
  /** @type {Loaded<PagedList<Project>>} */
  const list = useList(`projects ${q}`, (cursor) => get(withQuery("/projects", { q, cursor })));
  const only = landing && !me.allProjects && list.data?.items.length === 1 && list.data.items[0];
  if (only) return html`<${Redirect} to="/projects/${only.id}/overview" />`;
  return html`<${Heading} title="Projects" about="Each has its own endpoints, events and members.">
      <${Find} label="Find a project" placeholder="Find a project by name or id" initial=${q}
        onFind=${(/** @type {string} */ text) => go(withQuery("/projects", { q: text }))} />
      <${Refresh} />
      ${mayEverywhere("provision") && html`<${DialogButton} dialog=${NewProject} variant="primary">New project<//>`}
    <//>
    ${me.allProjects && !q && html`<${Failing} />`}
    <${Card} title=${q ? "Matching projects" : "All projects"}>
      <${List} list=${list} columns=${["Name", "Id", "Created", ""]} row=${row} empty=${html`<${NoProjects} query=${query} />`} />
    <//>`;
}
