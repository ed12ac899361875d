// The API's refusals, in words for somebody who has never seen the API.

import { moment } from "./format.js";

/** @type {Values} */
const BY_CODE = {
  unauthorized: "Nothing was done, since your access had ended.",
  forbidden: "You are not allowed to do this. Your rights may have changed.",
  not_found: "It does not exist, is no longer kept, or is no longer yours to see.",
  unavailable: "The service is out of order just now.",
  internal_error: "The service has a fault.",
  invalid_cursor: "This list has changed too much to go on. Press Refresh.",
  unknown_event_type: "That type is no longer in the catalog.",
  contention: "Too many changes are being made at once, so this one was not. Try again.",
  endpoint_deleted: "The endpoint has been deleted.",
  no_staged_secret: "No next secret is waiting: it has been activated already.",
  staged_secret_changed:
    "Nothing was activated: somebody has made another next secret since. Close this to see it.",
};

/** Puts times in the browser's zone, and drops the remark on how a program clears a field. @param {string} detail */
const plain = (detail) =>
  detail.replace(" (with null)", "").replace(/(?<!')\b\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, moment);

export class ApiError extends Error {
  /** @param {number} status 0 if no reply came @param {{code?: string, reason?: SignOutReason, detail?: string}} problem */
  constructor(status, { code = "", reason, detail }) {
    const silence = status ? `The service answered ${status}.` : "No answer came.";
    super(BY_CODE[code] ?? plain(detail ?? silence));
    this.status = status;
    this.code = code;
    this.reason = reason;
    /** Whether the same call may succeed later. */
    this.transient = status === 0 || status === 429 || status >= 500;
    this.unconfirmed = false;
  }
}

/** @param {unknown} error */
export const isTransient = (error) => error instanceof ApiError && error.transient;

/** Whether what was read before may no longer be shown. @param {unknown} error */
export const isDenial = (error) => error instanceof ApiError && [403, 404].includes(error.status);

/** The API quotes the names of fields, and after these words the user's own text. */
const FIELD_NAME = /(?<!\bhas |\bit is )(?:\b[Tt]he )?'([a-z][\w.]*)'/g;

/** For a field that this form does not have, such as 'signatureHeader'. @param {string} quoted */
const spelledOut = (quoted) =>
  quoted.replace(
    /'([a-z]+(?:[A-Z][a-z]+)+)'/,
    (_, name) => `“${name.replace(/[A-Z]/g, " $&").toLowerCase()}”`,
  );

/**
 * The message with each field called as its label calls it, and the first of those fields. A named
 * group of fields is called by its legend.
 * @param {Error} error
 * @param {ParentNode} form
 */
export function withFieldLabels({ message }, form) {
  /** @type {HTMLInputElement[]} */
  const fields = [];
  const text = message.replace(FIELD_NAME, (whole, name) => {
    const named = /** @type {HTMLInputElement | null} */ (form.querySelector(`[name="${name}"]`));
    const label = (named?.labels?.[0] ?? named?.querySelector("legend"))?.textContent;
    if (named) fields.push(named.querySelector("[name]") ?? named);
    return label ? `“${label}”` : spelledOut(whole);
  });
  return { text, field: /** @type {HTMLInputElement | undefined} */ (fields[0]) };
}
