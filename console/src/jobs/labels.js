// What a job did, and what it left alone and why.

import { count, moment } from "../lib/format.js";

const KINDS = {
  recover: {
    name: "Recovery",
    one: "delivery",
    many: "deliveries",
    did: "retried",
    none: "No failed delivery was under way in that period.",
  },
  replay: {
    name: "Replay",
    one: "event",
    many: "events",
    did: "queued",
    none: "No event was published in that period.",
  },
  erasure: {
    name: "Erasure",
    one: "event",
    many: "events",
    did: "erased",
    none: "No further event had that resource.",
  },
};

/** @type {Values} */
const REASONS = {
  filtered: "left out by its filters",
  pending: "still pending",
  delivered: "delivered already",
  failed: "failed, which Recover retries",
  outside_period: "outside the period",
  already_retried: "retried by somebody else",
  event_expired: "no longer kept",
  event_erased: "erased",
  skipped: "skipped",
};

/** @param {Job} job */
export const isRunning = ({ status }) => status === "running";

/** @param {Job} job */
export const nameOf = ({ kind }) => KINDS[kind].name;

/** @param {Job} job */
export const periodOf = ({ since, until }) =>
  since && until && since !== until && `From ${moment(since)} until ${moment(until)}`;

/** A job that did nothing is no success. @param {Job} job */
export function statusOf(job) {
  if (isRunning(job)) return { tone: "info", label: job.cancelled ? "stopping" : "running" };
  if (job.cancelled) return { tone: "off", label: "cancelled" };
  return job.processed
    ? { tone: "good", label: "finished" }
    : { tone: "warn", label: "found nothing to do" };
}

/** A job does not know its size beforehand, so its progress is a count. @param {Job} job */
export function resultOf(job) {
  const { one, many, did, none } = KINDS[job.kind];
  const left = Object.entries(job.skipped)
    .map(([reason, number]) => `${number.toLocaleString("en")} ${REASONS[reason] ?? reason}`)
    .join("; ");
  if (!isRunning(job) && !job.cancelled && !job.processed && !left) {
    return job.since && job.since === job.until ? "That period is no longer kept." : none;
  }
  const done = `${count(job.processed, one, many)} ${did}${isRunning(job) ? " so far" : ""}.`;
  return left ? `${done} Left alone: ${left}.` : done;
}
