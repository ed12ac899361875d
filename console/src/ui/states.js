// Loading, failed, empty and partly read: the states around whatever was read from the API.

import { isDenial, isTransient, withFieldLabels } from "../lib/errors.js";
import { readAgain } from "../lib/refresh.js";
import { createContext, html, useContext, useLayoutEffect, useRef } from "../vendor/preact.js";
import { Action } from "./actions.js";
import { Empty, Notice } from "./parts.js";

/** Whether an enclosing component has already reported a failure. */
const FailureReported = createContext(false);

/** @param {{error: Error, stale: boolean}} props */
function Failure({ error, stale }) {
  if (useContext(FailureReported) && isTransient(error)) return null;
  const title = stale ? "This may be out of date" : "This could not be loaded";
  const again = html`<${Action} does=${() => readAgain("refresh")}>Try again<//>`;
  return html`<div role="alert">
    <${Notice} tone="bad" title=${isDenial(error) ? "This is not available" : title}
      action=${isTransient(error) && again}>${withFieldLabels(error, document).text}<//>
  </div>`;
}

/** @param {{failed: boolean, children: Children}} props */
const Within = ({ failed, children }) =>
  html`<${FailureReported.Provider} value=${useContext(FailureReported) || failed}>${children}<//>`;

/**
 * @template T
 * @param {Loaded<T>} loaded
 * @param {(data: T) => Children} view
 */
export function whenLoaded({ data, error }, view) {
  const waiting = html`<div class="loading" role="status" aria-label="Loading"><i /><i /><i /></div>`;
  return html`${error && html`<${Failure} error=${error} stale=${data !== undefined} />`}
    <${Within} failed=${Boolean(error)}>${data === undefined ? !error && waiting : view(data)}<//>`;
}

export const Refresh = () => html`<${Action} does=${() => readAgain("refresh")}>Refresh<//>`;

/** @param {{columns: string[], body?: object, children: Children}} props an empty name is the buttons' column */
export const Table = ({ columns, body, children }) => html`<table>
  <thead><tr>
    ${columns.map((name) => html`<th>${name || html`<span class="unseen">Actions</span>`}</th>`)}
  </tr></thead>
  <tbody ref=${body}>${children}</tbody>
</table>`;

/**
 * A load of more rows that fails leaves the rows as they are, and says so at the button that asked for it.
 * @template T
 * @param {{list: Loaded<PagedList<T>>, columns: string[], row: (item: T) => Children, empty: Children, moreLabel?: string}} props
 */
export function List({ list, columns, row, empty, moreLabel = "Show older" }) {
  const body = useRef(/** @type {HTMLTableSectionElement | null} */ (null));
  const firstNew = useRef(-1);
  useLayoutEffect(() => {
    if (list.busy) return;
    /** @type {HTMLElement | null | undefined} */
    const start = body.current?.rows[firstNew.current]?.querySelector("a, button");
    start?.focus();
    firstNew.current = -1;
  }, [list.busy]);
  const moreFailed = list.cause === "more" && list.data && list.error;
  return whenLoaded(moreFailed ? { ...list, error: undefined } : list, ({ items, nextCursor }) => {
    function extend() {
      firstNew.current = items.length;
      return list.reload("more");
    }
    /** @param {string} label */
    const more = (label) => html`<div class="actions">
      ${moreFailed && html`<p class="notice bad" role="alert">Older ones could not be loaded. ${moreFailed.message}</p>`}
      <${Action} does=${extend}>${moreFailed ? "Try again" : label}<//>
    </div>`;
    if (items.length) {
      return html`<${Table} columns=${columns} body=${body}>${items.map(row)}<//>
        ${nextCursor && html`<footer>${more(moreLabel)}</footer>`}`;
    }
    return nextCursor
      ? html`<${Empty} title="Nothing so far" action=${more("Search older")}>
          The newest ones do not match. There are older ones still to search.
        <//>`
      : empty;
  });
}
