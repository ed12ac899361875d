// The endpoints that are failing now, across all projects.

import { addressOf, EndpointStatus, failureOf } from "../endpoints/labels.js";
import { get, mapInBatches, nullIfMissing, withQuery } from "../lib/api.js";
import { count } from "../lib/format.js";
import { useList, useLoad } from "../lib/load.js";
import { Card } from "../ui/parts.js";
import { List } from "../ui/states.js";
import { html, useRef } from "../vendor/preact.js";

const MAX_PAGES_COUNTED = 10;

/** @param {number} limit @param {string | null} cursor @returns {Promise<Page<Endpoint>>} */
const failing = (limit, cursor) =>
  get(withQuery("/webhook-endpoints", { health: "failing", limit, cursor }));

async function readCount() {
  let total = 0;
  /** @type {string | null} */
  let cursor = null;
  for (let pages = 0; pages < MAX_PAGES_COUNTED && (cursor || !pages); pages++) {
    const page = await failing(100, cursor);
    total += page.items.length;
    cursor = page.nextCursor;
  }
  return total > 0 && `${cursor ? "At least " : ""}${count(total, "endpoint")}`;
}

/** @param {string | null} cursor @param {Map<string, Project | null>} projects those that were read already */
async function readPage(cursor, projects) {
  const page = await failing(20, cursor);
  const ids = [...new Set(page.items.map(({ projectId }) => projectId))];
  await mapInBatches(
    ids.filter((id) => !projects.has(id)),
    async (id) => projects.set(id, await get(`/projects/${id}`).catch(nullIfMissing)),
  );
  const items = page.items.map((one) => ({ ...one, project: projects.get(one.projectId) }));
  return { ...page, items: items.filter(({ project }) => project) };
}

export function Failing() {
  const projects = useRef(new Map());
  const list = useList(
    "failing",
    (cursor, cause) => {
      // Each name costs a call, so they are read again only when the user asks.
      if (cause === "refresh" && !cursor) projects.current = new Map();
      return readPage(cursor, projects.current);
    },
    { isChanging: () => true },
  );
  const total = useLoad("failing count", readCount, { isExpensive: () => true });
  /** @param {Endpoint & {project: Project}} endpoint */
  const row = (endpoint) => html`<tr key=${endpoint.id}>
    <td class="lead">${endpoint.project.name}<small class="mono">${endpoint.projectId}</small></td>
    <td class="lead">
      <a class="whole" href="#/projects/${endpoint.projectId}/endpoints/${endpoint.id}">${endpoint.name}</a>
      <small class="mono">${addressOf(endpoint)}</small>
    </td>
    <td class="sentence"><${EndpointStatus} endpoint=${endpoint} /><small>${failureOf(endpoint)}</small></td>
  </tr>`;
  const empty = html`<p class="note">Nobody. An endpoint shows here once its attempts have all failed for some minutes.</p>`;
  return html`<${Card} title="Failing now" actions=${!total.error && html`<span class="muted">${total.data}</span>`}>
    <${List} list=${list} moreLabel="Show more" columns=${["Project", "Endpoint", "Status"]} row=${row} empty=${empty} />
  <//>`;
}
