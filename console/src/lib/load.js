// Hooks that read from the API, and keep track of waiting, failing and changing.

import { useEffect, useRef, useState } from "../vendor/preact.js";
import { isDenial, isPassing } from "./errors.js";
import { changed, join, sawChange } from "./freshness.js";
import { forgetPlaces, place } from "./places.js";

/**
 * Reads now, and again whenever the page refreshes. The last data stays until there is newer,
 * or the API denies it. It is also what the Back button first shows.
 * @template T
 * @param {string} key tells it from all else on the page; a new one starts afresh
 * @param {(before: T | undefined, cause: Cause) => Promise<T>} read
 * @param {LoadOptions<T>} [options]
 * @returns {Loaded<T>}
 */
export function useLoad(key, read, options = {}) {
  const latest = useRef({ read, options, load: async (/** @type {Cause} */ _) => {} });
  Object.assign(latest.current, { read, options });
  const { steady } = options;
  const { kept } = place();
  /** @type {Omit<Loaded<T>, "reload"> & {key: string}} */
  const first = { key, data: kept.get(key), busy: !(steady && kept.has(key)) };
  const [stored, setState] = useState(first);
  const state = stored.key === key ? stored : first;
  if (state.data === undefined) kept.delete(key);
  else kept.set(key, state.data);

  useEffect(() => {
    let now = first;
    let turn = 0;
    /** Of the read that is under way. @type {Cause | undefined} */
    let underWay;
    /** @param {Partial<typeof first>} news */
    function set(news) {
      now = { ...now, ...news };
      setState(now);
    }
    /** @param {Cause} asked */
    async function load(asked) {
      // A change starts anew what the user is waiting for, and does not take its place.
      const cause = asked === "change" ? (underWay ?? asked) : asked;
      const reading = start(cause);
      if (!reading) return;
      const mine = ++turn;
      underWay = cause;
      set({ busy: true });
      const news = await reading.then(
        (data) => ({ data, error: undefined }),
        (error) => ({ data: isDenial(error) ? undefined : now.data, error }),
      );
      if (mine !== turn) return;
      underWay = undefined;
      if (isDenial(news.error) && !isDenial(now.error)) {
        // What else was read may be denied by now too.
        if (now.data !== undefined) forgetPlaces();
        queueMicrotask(changed);
      }
      if (!isCostly() && JSON.stringify(news.data) !== JSON.stringify(now.data)) sawChange();
      set({ ...news, cause, busy: false });
    }
    /** Nothing, if it is to stay as it is. @param {Cause} cause */
    function start(cause) {
      const { read, options } = latest.current;
      if (!steady || cause !== "change") return read(now.data, cause);
      const awaitsTheUser = now.error && now.cause !== "change";
      return now.data !== undefined && !awaitsTheUser && options.update?.(now.data);
    }
    function isChanging() {
      const test = latest.current.options.isChanging;
      if (!test) return isCostly() && isPassing(now.error);
      return now.error ? isPassing(now.error) : now.data !== undefined && test(now.data);
    }
    const isCostly = () => Boolean(latest.current.options.isCostly?.(now.data));
    latest.current.load = load;
    const leave = join({ read: load, isChanging, isCostly, isBusy: () => now.busy });
    set({});
    load(first.busy ? "refresh" : "change");
    return () => {
      turn++;
      leave();
    };
  }, [key]);
  return { ...state, reload: (cause) => latest.current.load(cause) };
}

const ENOUGH_ITEMS = 20;
const MOST_PAGES = 8;

/**
 * A list that grows in portions, and is as long again when it is read again. A filtered page can
 * be empty and not the last, so a portion follows a few cursors.
 * @template T
 * @param {string} key
 * @param {(cursor: string | null, cause: Cause) => Promise<Page<T>>} readPage
 * @param {LoadOptions<Portions<T>>} [options]
 * @returns {Loaded<Portions<T>>}
 */
export function useList(key, readPage, options) {
  /** @param {Portions<T>} list @param {Cause} cause */
  async function extended({ items, nextCursor, portions }, cause) {
    const found = [];
    for (let pages = 0; pages < MOST_PAGES && found.length < ENOUGH_ITEMS; pages++) {
      const page = await readPage(nextCursor, cause);
      found.push(...page.items);
      nextCursor = page.nextCursor;
      if (!nextCursor) break;
    }
    return { items: [...items, ...found], nextCursor, portions: portions + 1 };
  }
  /** @param {Portions<T> | undefined} before @param {Cause} cause */
  async function read(before, cause) {
    if (before && cause === "more") return extended(before, cause);
    let list = await extended({ items: [], nextCursor: null, portions: 0 }, cause);
    while (list.nextCursor && list.portions < (before?.portions ?? 1)) {
      list = await extended(list, cause);
    }
    return list;
  }
  return useLoad(key, read, options);
}
