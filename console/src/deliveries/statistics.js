// Delivery counts for a period, for a project or for one of its endpoints.

import { get, withQuery } from "../lib/api.js";
import { ApiError } from "../lib/errors.js";
import { count, DAY_MS, moment, ZONE_ID } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { here, redirect } from "../lib/router.js";
import { Chart } from "../ui/chart.js";
import { Card, Notice, Switch } from "../ui/parts.js";
import { whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";
import { STATUSES } from "./labels.js";

/** @type {Values} */
const PERIODS = { "24 hours": "", "7 days": "7", "30 days": "30" };
const KINDS = /** @type {const} */ (["delivered", "pending", "failed"]);

/**
 * Reads the figures by the days of the browser's time zone. If the API does not know the zone, it is given the current
 * offset.
 * @param {string} path
 * @param {string | null} since
 * @returns {Promise<Stats>}
 */
const readLocal = (path, since) =>
  get(withQuery(path, { since, timeZone: ZONE_ID })).catch((error) => {
    if (error.code !== "unknown_time_zone") throw error;
    return get(withQuery(path, { since, timeZone: /GMT\S+/.exec(String(new Date()))?.[0] }));
  });

/**
 * Reads the figures since that time. If less is kept, it reads all that is kept, and sets `cut`.
 * @param {string} path
 * @param {string | null} since
 * @returns {Promise<{stats: Stats, cut: boolean}>}
 */
async function readKept(path, since) {
  try {
    return { stats: await readLocal(path, since), cut: false };
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "period_not_kept")) throw error;
    const { keptSince } = await get(path);
    return { stats: await readLocal(path, keptSince), cut: true };
  }
}

/** @param {Scope} scope @param {string | undefined} endpointId @param {number} days */
async function read(scope, endpointId, days) {
  const path = endpointId ? `${scope.path}/webhook-endpoints/${endpointId}` : scope.path;
  const since = days ? new Date(Date.now() - days * DAY_MS).toISOString() : null;
  const { stats, cut } = await readKept(`${path}/stats`, since);
  // A backlog can be older than the period, whose figures alone would then hide it.
  const earlier = { endpointId, status: "pending", until: stats.since };
  /** @type {Page<Delivery>} */
  const backlog = await get(
    withQuery(`${scope.path}/webhook-deliveries`, { ...earlier, limit: 100 }),
  );
  const older = { count: backlog.items.length, more: Boolean(backlog.nextCursor), filter: earlier };
  return { stats, older, cut };
}

/** @param {{stats: Stats}} props */
function StatsChart({ stats: { buckets, bucketSeconds, since, nextCursor } }) {
  /** @param {number} at */
  function caption(at) {
    const bucket = buckets[at];
    return bucket
      ? `From ${moment(bucket.start)}: ${KINDS.map((kind) => `${bucket[kind]} ${kind}`).join(", ")}`
      : `Events since ${moment(since)}${nextCursor ? ". Before that there are too many to count here" : ""}`;
  }
  /** @type {Intl.DateTimeFormatOptions} */
  const parts =
    bucketSeconds > 3600
      ? { month: "short", day: "numeric" }
      : { timeStyle: "short", hourCycle: "h23" };
  const names = buckets.map(({ start }) => new Date(start).toLocaleString(undefined, parts));
  const heights = {
    good: buckets.map((one) => one.delivered + one.pending + one.failed || null),
    warn: buckets.map((one) => one.pending + one.failed || null),
    bad: buckets.map((one) => one.failed || null),
  };
  const range = /** @type {(...all: any[]) => number[]} */ ((_, __, max) => [0, Math.max(max, 4)]);
  const incrs = [...Array(8).keys()].flatMap((power) =>
    [1, 2, 5].map((step) => step * 10 ** power),
  );
  return html`<${Chart} label="Deliveries by the time of their event, and by how they stand"
    heights=${heights} names=${names} scale=${{ range }} axis=${{ incrs }} caption=${caption}
    legend=${{ good: "Delivered", warn: "Pending", bad: "Failed" }} />`;
}

/** @param {{scope: Scope, endpoint?: Endpoint, query: URLSearchParams}} props */
export function Statistics({ scope, endpoint, query }) {
  const period =
    Object.keys(PERIODS).find((name) => PERIODS[name] === query.get("days")) ?? "24 hours";
  const endpointId = endpoint?.id;
  const loaded = useLoad(
    `stats ${period}`,
    () => read(scope, endpointId, Number(PERIODS[period])),
    {
      isChanging: ({ stats, older }) => stats.pending + older.count > 0,
      isExpensive: () => true,
    },
  );
  // This is not shown. It is a cheap way to notice a new delivery, which changes the figures.
  const newest = withQuery(`${scope.path}/webhook-deliveries`, { endpointId, limit: 1 });
  useLoad(`newest ${newest}`, async () => (await get(newest)).items);
  /** @param {Record<string, string | undefined>} filter */
  const listed = (filter) => `#${withQuery(`${scope.path}/deliveries`, filter)}`;
  const actions = html`<${Switch} options=${Object.keys(PERIODS)} chosen=${period}
    onChoose=${(/** @type {string} */ name) => redirect(here({ days: PERIODS[name] }))} />`;
  const title = loaded.data?.cut
    ? "Deliveries as far back as they are kept"
    : `Deliveries of the last ${period}`;
  return html`<${Card} title=${title} actions=${actions}>
    ${whenLoaded(loaded, ({ stats, older }) => {
      /** @param {keyof Counts} status */
      const figure = (status) => html`<a href=${listed({ status, endpointId, since: stats.since })}>
        ${STATUSES[status].label} <b>${stats[status].toLocaleString("en")}</b>
      </a>`;
      const more = html`<a class="button small" href=${listed(older.filter)}>See them</a>`;
      return html`<div class="figures">${KINDS.map(figure)}</div>
        ${
          older.count > 0 &&
          html`<${Notice} tone="warn" action=${more}>
            Also pending: ${older.more && "at least "}${count(older.count, "delivery", "deliveries")} of earlier events.
          <//>`
        }
        ${KINDS.some((kind) => stats[kind]) && html`<${StatsChart} stats=${stats} />`}`;
    })}
  <//>`;
}
