// An endpoint's latest deliveries, and how long their attempts took.

import { outcome } from "../deliveries/labels.js";
import { columns, DeliveryRow, withAttempts } from "../deliveries/row.js";
import { get, mapInBatches, withQuery } from "../lib/api.js";
import { count, duration, moment } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { Chart } from "../ui/chart.js";
import { Card, Empty } from "../ui/parts.js";
import { Table, whenLoaded } from "../ui/states.js";
import { html } from "../vendor/preact.js";

const CHARTED = 20;
const LISTED = 5;
const MAX_BARS = 60;

/**
 * The scale is logarithmic, or one timeout would flatten all the rest. @type
 * {import("../vendor/uplot.js").default.Scale}
 */
const SCALE = { distr: 3, range: (_, __, max) => [0.5, 10 ** Math.ceil(Math.log10(max + 1))] };

/** @type {import("../vendor/uplot.js").default.Axis} */
const AXIS = {
  splits: (_, __, ___, max) => [1, 10, 100, 1000, 10_000].filter((ms) => ms <= max),
  filter: (_, splits) => splits,
  values: (_, splits) => splits.map(duration),
};

/** @param {{deliveries: Attempted[]}} props */
function Durations({ deliveries }) {
  const attempts = deliveries
    .flatMap((one) => one.attempts)
    .sort((a, b) => a.startedAt.localeCompare(b.startedAt))
    .slice(-MAX_BARS);
  if (!attempts.length) return null;
  /** @param {boolean} failed */
  const heights = (failed) =>
    attempts.map((one) => (Boolean(one.errorCode) === failed ? Math.max(one.durationMs, 1) : null));
  const median = attempts.map((one) => one.durationMs).sort((a, b) => a - b)[attempts.length >> 1];
  /** @param {number} at */
  function caption(at) {
    const one = attempts[at];
    return one
      ? `${outcome(one.errorCode, one.statusCode)} · ${duration(one.durationMs)} · ${moment(one.startedAt)}`
      : `Time taken by ${count(attempts.length, "recent attempt")}: ${duration(median)} at the median`;
  }
  const failed = attempts.filter((one) => one.errorCode).length;
  return html`<${Chart} label="How long each recent attempt took" caption=${caption}
    heights=${{ good: heights(false), bad: heights(true) }} scale=${SCALE} axis=${AXIS}
    legend=${{ good: `${attempts.length - failed} succeeded`, bad: `${failed} failed` }} />`;
}

/** @param {EndpointProps} props */
export function Activity({ scope, endpoint }) {
  const path = withQuery(`${scope.path}/webhook-deliveries`, {
    endpointId: endpoint.id,
    limit: CHARTED,
  });
  /** @param {Attempted[]} [before] */
  async function read(before) {
    /** @type {Page<Delivery>} */
    const { items } = await get(path);
    return mapInBatches(items, (one) => withAttempts(scope, one, before));
  }
  const loaded = useLoad(path, read, {
    isChanging: (deliveries) => deliveries.some(({ status }) => status === "pending"),
  });
  /** @param {Delivery} item */
  const row = (item) =>
    html`<${DeliveryRow} key=${item.id} scope=${scope} delivery=${item} within="Endpoint" />`;
  const all = html`<a class="button small" href="#${scope.path}/deliveries?endpointId=${endpoint.id}">See all</a>`;
  return html`<${Card} title="Latest deliveries" actions=${all}>
    ${whenLoaded(loaded, (deliveries) =>
      deliveries.length
        ? html`<${Table} columns=${columns("Endpoint")}>${deliveries.slice(0, LISTED).map(row)}<//>
          <${Durations} deliveries=${deliveries} />`
        : html`<${Empty} title="Nothing has been sent lately">A test shows whether the receiver answers.<//>`,
    )}
  <//>`;
}
