// Brings a list's rows up to date. Each row stays where it is, even if it no longer fits the filters.

import { get, mapInBatches, nullIfMissing, withQuery } from "../lib/api.js";

/** @param {Delivery} delivery */
const mayChange = ({ status }) => status !== "delivered";

/**
 * Most rows are found by listing their time range again. Each of the others costs a call.
 * @param {string} path of the project's deliveries
 * @param {Record<string, string | null>} filter
 * @param {Delivery[]} rows newest first
 * @returns {Promise<Delivery[]>}
 */
export async function updated(path, filter, rows) {
  const open = rows.filter(mayChange);
  if (!open.length) return rows;
  const until = new Date(Date.parse(open[0].eventAcceptedAt) + 1).toISOString();
  /** @type {Map<string, Delivery | null>} */
  const fresh = new Map();
  /** @type {string | null} */
  let cursor = null;
  for (
    let left = rows.findLastIndex(mayChange) - rows.indexOf(open[0]) + 1;
    left > 0;
    left -= 100
  ) {
    /** @type {Page<Delivery>} */
    const page = await get(
      withQuery(path, { ...filter, until, limit: Math.min(left, 100), cursor }),
    );
    for (const one of page.items) fresh.set(one.id, one);
    cursor = page.nextCursor;
    if (!cursor) break;
  }
  await mapInBatches(
    open.filter(({ id }) => !fresh.has(id)),
    async ({ id }) => fresh.set(id, await get(`${path}/${id}`).catch(nullIfMissing)),
  );
  // One that is gone has expired.
  return rows.filter(({ id }) => fresh.get(id) !== null).map((row) => fresh.get(row.id) ?? row);
}
