import { get, withQuery } from "../lib/api.js";
import { useList } from "../lib/load.js";
import { Badge, Empty, Heading, Time } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { isRunning, nameOf, periodOf, resultOf, statusOf } from "./labels.js";
import { CancelJob } from "./notices.js";

/** @param {PageProps} props */
export function Jobs({ scope }) {
  const path = `${scope.path}/jobs`;
  /** @type {Loaded<PagedList<Job>>} */
  const list = useList(path, (cursor) => get(withQuery(path, { cursor })), {
    isChanging: ({ items }) => items.some(isRunning),
  });
  /** @param {Job} job */
  function row(job) {
    const { tone, label } = statusOf(job);
    const endpoint = scope.endpoints.find(({ id }) => id === job.endpointId);
    return html`<tr key=${job.id}>
      <td class="lead">
        ${nameOf(job)}
        <small>${endpoint ? html`<a href="#${scope.path}/endpoints/${endpoint.id}">${endpoint.name}</a>` : job.endpointId}</small>
      </td>
      <td><${Badge} tone=${tone}>${label[0].toUpperCase() + label.slice(1)}<//></td>
      <td class="muted"><${Time} at=${job.createdAt} /></td>
      <td class="sentence">${resultOf(job)}<small>${periodOf(job)}</small></td>
      <td class="buttons"><${CancelJob} scope=${scope} job=${job} /></td>
    </tr>`;
  }
  const empty = html`<${Empty} title="No jobs">A recovery or a replay is started on its endpoint's page.<//>`;
  return html`<${Heading} title="Jobs" about="Recoveries, replays and erasures. They go on when you leave."><${Refresh} /><//>
    <div class="card">
      <${List} list=${list} columns=${["Job", "Status", "Started", "Result", ""]} row=${row} empty=${empty} />
    </div>`;
}
