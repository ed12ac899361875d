// Running jobs, and the one that the user has just started, at the top of a page.

import { get, nullIfMissing, post, segment } from "../lib/api.js";
import { useLoad } from "../lib/load.js";
import { here } from "../lib/router.js";
import { Action, announce } from "../ui/actions.js";
import { Notice } from "../ui/parts.js";
import { whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { isRunning, nameOf, periodOf, resultOf, statusOf } from "./labels.js";

/** @param {{scope: Scope, job: Job}} props */
export function CancelJob({ scope, job }) {
  async function cancel() {
    const { cancelled } = await post(`${scope.path}/jobs/${job.id}/cancel`);
    announce(
      cancelled ? "Cancelled. What it had queued is still sent." : "It had finished already.",
    );
  }
  const possible =
    scope.may("manage") && isRunning(job) && !job.cancelled && job.kind !== "erasure";
  return possible && html`<${Action} variant="small" does=${cancel}>Cancel job<//>`;
}

/** @param {{scope: Scope, endpoint?: Endpoint, query: URLSearchParams}} props */
export function JobNotices({ scope, endpoint, query }) {
  const own = query.get("job");
  /** @returns {Promise<Job[]>} */
  async function read() {
    /** @type {[Page<Job>, Job | null]} */
    const [{ items }, started] = await Promise.all([
      get(`${scope.path}/jobs`),
      own && get(`${scope.path}/jobs/${segment(own)}`).catch(nullIfMissing),
    ]);
    const others = items.filter(
      (job) => isRunning(job) && job.id !== own && (!endpoint || job.endpointId === endpoint.id),
    );
    return started ? [started, ...others] : others;
  }
  const loaded = useLoad(`jobs ${own}`, read, { isChanging: (jobs) => jobs.some(isRunning) });
  /** @param {Job} job */
  function notice(job) {
    const { tone, label } = statusOf(job);
    const action = isRunning(job)
      ? html`<${CancelJob} scope=${scope} job=${job} />`
      : html`<a class="button small" href="#${here({ job: "" })}">Dismiss</a>`;
    const target = !endpoint && scope.endpoints.find(({ id }) => id === job.endpointId)?.name;
    return html`<div key=${job.id} role="status">
      <${Notice} tone=${tone} title="${nameOf(job)} ${label}" action=${action}>
        ${target && html`For <bdi>${target}</bdi>: `}${resultOf(job)}<small>${periodOf(job)}</small>
      <//>
    </div>`;
  }
  return whenLoaded({ ...loaded, data: loaded.data ?? [] }, (jobs) => jobs.map(notice));
}
