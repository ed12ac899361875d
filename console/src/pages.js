// Which page an address shows.

import { ApiKeys } from "./admin/api-keys.js";
import { PortalSettings } from "./admin/portal.js";
import { Projects } from "./admin/projects.js";
import { EventTypePage } from "./catalog/detail.js";
import { Catalog } from "./catalog/list.js";
import { DeliveryPage } from "./deliveries/detail.js";
import { Deliveries } from "./deliveries/list.js";
import { EndpointPage } from "./endpoints/detail.js";
import { Endpoints } from "./endpoints/list.js";
import { EventPage } from "./events/detail.js";
import { Events } from "./events/list.js";
import { Jobs } from "./jobs/list.js";
import { get, getAll } from "./lib/api.js";
import { isDenial } from "./lib/errors.js";
import { useLoad } from "./lib/load.js";
import { me } from "./lib/rights.js";
import { Members } from "./project/members.js";
import { Overview } from "./project/overview.js";
import { Shell } from "./shell.js";
import { Redirect } from "./ui/actions.js";
import { Empty, Heading } from "./ui/parts.js";
import { whenLoaded } from "./ui/states.js";
import { html, useEffect } from "./vendor/preact.js";

/** Each section's list, and its page for one item. @type {Map<string, Function[]>} */
const IN_PROJECT = new Map([
  ["overview", [Overview]],
  ["deliveries", [Deliveries, DeliveryPage]],
  ["events", [Events, EventPage]],
  ["endpoints", [Endpoints, EndpointPage]],
  ["jobs", [Jobs]],
  ["event-types", [Catalog, EventTypePage]],
  ["members", [Members]],
]);

/** @type {Map<string, Function[]>} */
const OUTSIDE = new Map([
  ["projects", [Projects]],
  ["event-types", [Catalog, EventTypePage]],
  ["keys", [ApiKeys]],
  ["portal", [PortalSettings]],
]);

/** An address with a character that no id has is no page, and so never reaches the API. */
const ADDRESS =
  /^(\/projects\/\.*[\w-][\w.-]*)?(?:\/([\w-]+)(?:\/(\.*(?:[\w:-]|%2F)(?:[\w:.-]|%2F)*))?)?\/?$/i;

/** @param {{title: string, children: Children}} props */
const Nothing = ({ title, children }) => html`<${Heading} title=${title} />
  <div class="card">
    <${Empty} title="There is nothing to show" action=${html`<a class="button" href="#/">Go to the start</a>`}>
      ${children}
    <//>
  </div>`;

const NoPage = () =>
  html`<${Nothing} title="No such page">The link may be cut short, or be for somebody with other rights.<//>`;

/** @param {{path: string, query: URLSearchParams}} props */
export function SignedIn({ path, query }) {
  const loaded = useLoad("/me", () => get("/me"), { steady: true });
  if (!loaded.data) return html`<main tabindex="-1">${whenLoaded(loaded, () => null)}</main>`;
  Object.assign(me, loaded.data);
  const address = ADDRESS.exec(path.replace(/%3A/gi, ":"));
  const [, project, section = project ? "overview" : "projects", encoded] = address ?? [];
  const id = encoded && decodeURIComponent(encoded);
  const page = address && (project ? IN_PROJECT : OUTSIDE).get(section)?.[id ? 1 : 0];
  if (!me.scopes.includes("read")) {
    return html`<${Shell}><${Heading} title="This key cannot read"
      about="It lacks the scope “read”, without which there is nothing to show here." /><//>`;
  }
  if (page && project) {
    return html`<${InProject} key=${project} path=${project} ...${{ page, section, id, query }} />`;
  }
  if (me.projectId && page) {
    const rest = section === "event-types" ? path : "/overview";
    return html`<${Redirect} to="/projects/${me.projectId}${rest}" />`;
  }
  const isClosed = ["keys", "portal"].includes(section) && me.kind !== "admin";
  return html`<${Shell} section=${section}>
    <${page && !isClosed ? page : NoPage} key=${id} ...${{ id, query }} landing=${path.length < 2} />
  <//>`;
}

/** Deliveries name their endpoint by id alone, so every page needs the endpoints. @param {string} path @returns {Promise<Scope>} */
async function readScope(path) {
  const project = await get(path);
  const [{ scopes }, endpoints] = await Promise.all([
    me.kind === "developer" ? get(`${path}/me`) : me,
    getAll(`${path}/webhook-endpoints`),
  ]);
  return { path, project, endpoints, may: (right) => scopes.includes(right) };
}

/** @param {{path: string, page: Function, section: string, id?: string, query: URLSearchParams}} props */
function InProject({ path, page, section, id, query }) {
  const loaded = useLoad(path, () => readScope(path), {
    isChanging: () => ["overview", "endpoints"].includes(section),
  });
  useEffect(() => {
    if (!loaded.busy) loaded.reload("change");
  }, [section, id, query.toString()]);
  if (isDenial(loaded.error)) {
    return html`<${Shell}><${Nothing} title="No access to this project">
      You have been removed from it or were never given access, or it has been erased.
    <//><//>`;
  }
  return html`<${Shell} path=${path} scope=${loaded.data} section=${section}>
    ${whenLoaded(loaded, (scope) => {
      const isClosed = section === "members" && !scope.may("provision");
      return html`<${isClosed ? NoPage : page} key="${section}/${id}" ...${{ scope, id, query }} />`;
    })}
  <//>`;
}
