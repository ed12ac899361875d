// A delivery's state in plain words.

import { moment } from "../lib/format.js";

/** @type {Values} */
const ERRORS = {
  timeout: "Timed out",
  dns_error: "Host not found",
  connection_error: "Connection failed",
  tls_error: "TLS failed",
  destination_not_public: "Address not public",
  invalid_destination: "Invalid URL",
  payload_too_large: "Payload too large",
  endpoint_unavailable: "Waited too long",
  event_expired: "Event expired",
  event_erased: "Event erased",
  endpoint_deleted: "Endpoint deleted",
  oauth_error: "No OAuth2 token",
  aws_error: "Refused by AWS",
  skipped: "Skipped",
  http_status: "HTTP error",
};

/** Why a failed delivery cannot be retried, by its error. @type {Values} */
export const BEYOND_RETRY = {
  event_expired:
    "Its event expired while it waited, so there is nothing to send. The event must be published again.",
  event_erased: "Its event was erased, so there is nothing to send.",
  skipped: "It was given up, so that later events of its resource could go ahead.",
  endpoint_deleted: "Its endpoint was deleted, so there is nowhere to send it.",
};

export const STATUSES = {
  delivered: { tone: "good", label: "Delivered" },
  pending: { tone: "warn", label: "Pending" },
  failed: { tone: "bad", label: "Failed" },
};

/** @param {string | null} errorCode @param {number | null} statusCode */
export const outcome = (errorCode, statusCode) =>
  statusCode && (errorCode ?? "http_status") === "http_status"
    ? `HTTP ${statusCode}`
    : (ERRORS[errorCode ?? ""] ?? errorCode ?? "Acknowledged");

/** @param {Delivery} delivery */
const isWaiting = ({ nextAttemptAt }) => Date.parse(nextAttemptAt ?? "") > Date.now();

/** What a pending delivery waits for. @param {Delivery} delivery @param {Endpoint} [endpoint] */
export function nextStep(delivery, endpoint) {
  if (delivery.blockedBy) return "Waits for an earlier event";
  if (endpoint?.hold) return `Waiting: endpoint ${endpoint.hold}`;
  if (endpoint?.kind === "pull")
    return isWaiting(delivery) ? "Pulled, and not yet acknowledged" : "Waits to be pulled";
  return isWaiting(delivery) ? `Next attempt ${moment(delivery.nextAttemptAt ?? "")}` : "Due now";
}

/** @param {Scope} scope @param {Delivery} delivery */
export const endpointOf = (scope, delivery) =>
  scope.endpoints.find(({ id }) => id === delivery.endpointId);
