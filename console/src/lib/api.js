// Calls to the public API. None is ever repeated here: whether to try again is the user's choice.

import { ApiError } from "./errors.js";
import { changed } from "./refresh.js";
import { session, signOut } from "./session.js";

/**
 * Encodes text as one segment of a path. A browser resolves dots even when they are encoded, which would
 * turn a call about one thing into a call about the thing above it.
 * @param {string} text
 */
export function segment(text) {
  if (/^\.{0,2}$/.test(text)) {
    throw new Error(`“${text}” cannot be used here: it is empty, or only dots.`);
  }
  return encodeURIComponent(text);
}

/** @param {string} path @param {Record<string, string | number | null | undefined>} parameters */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${path}?${query}` : path;
}

/**
 * Gives the reply's text, since parsing would change a payload's numbers.
 * @param {string} path
 * @param {{method?: string, body?: string, idempotencyKey?: string, as?: string}} [options] `idempotencyKey` is an
 *   Idempotency-Key, and `as` a credential to try in place of the session's.
 */
export async function call(path, { method, body, idempotencyKey, as } = {}) {
  const used = as ?? session()?.credential;
  if (used === undefined) throw new ApiError(401, { code: "unauthorized" });
  let reply;
  let text;
  try {
    reply = await fetch(path, {
      method,
      headers: {
        Authorization: `Bearer ${used}`,
        ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
      },
      body,
      signal: AbortSignal.timeout(35_000),
    });
    text = await reply.text();
  } catch {
    throw new ApiError(0, {});
  }
  if (reply.ok) return text;
  const isProblem = reply.headers.get("Content-Type")?.includes("problem+json");
  const problem = isProblem ? JSON.parse(text) : {};
  if (reply.status === 401 && used === session()?.credential) signOut(problem.reason ?? "invalid");
  throw new ApiError(reply.status, problem);
}

/** @param {string} path */
export const get = async (path) => JSON.parse(await call(path));

/** JSON that is sent as it was typed, since parsing would change its numbers. */
export class RawJson {
  /** @param {string} text */
  constructor(text) {
    JSON.parse(text);
    this.text = text;
  }
}

/** @param {object} fields */
export function jsonOf(fields) {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(
      ([name, value]) =>
        `"${name}":${value instanceof RawJson ? value.text : JSON.stringify(value)}`,
    );
  return `{${pairs}}`;
}

/** The Idempotency-Key of each change whose outcome is not known. @type {Map<string, string>} */
const unconfirmed = new Map();

/** Once the user has given up on a call, the same again is meant as a new one. */
export const forgetUnconfirmed = () => unconfirmed.clear();

/**
 * Changes something, and has the page read again whatever comes of it. The same change after a lost
 * reply has the same key, so it is made once, and its reply is the first one's.
 * @param {string} method
 * @param {string} path
 * @param {object} [fields]
 */
export async function change(method, path, fields) {
  const body = fields && jsonOf(fields);
  const what = `${method} ${path} ${body}`;
  const earlier = unconfirmed.get(what);
  const idempotencyKey = earlier ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unconfirmed.delete(what);
  try {
    return JSON.parse((await call(path, { method, body, idempotencyKey })) || "null");
  } catch (thrown) {
    const error = /** @type {ApiError} */ (thrown);
    if (earlier && method === "DELETE" && error.status === 404) return null;
    error.unconfirmed = error.status === 429 ? Boolean(earlier) : error.transient;
    if (error.unconfirmed) unconfirmed.set(what, idempotencyKey);
    throw error;
  } finally {
    changed();
  }
}

/** @param {string} path @param {object} [fields] */
export const post = (path, fields) => change("POST", path, fields);

/** Every item of a list. @param {string} path @param {Record<string, string>} [filter] */
export async function getAll(path, filter) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(withQuery(path, { ...filter, limit: 100, cursor }));
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/** For `catch`: what does not exist becomes null. @param {unknown} error */
export function nullIfMissing(error) {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

/**
 * Maps four at a time: each call in flight takes one of the account's Lambda instances.
 * @template T, R
 * @param {T[]} items
 * @param {(item: T) => Promise<R>} read
 */
export async function mapInBatches(items, read) {
  const results = [];
  for (let at = 0; at < items.length; at += 4) {
    results.push(...(await Promise.all(items.slice(at, at + 4).map(read))));
  }
  return results;
}
