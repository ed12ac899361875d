// Hooks that read from the API, and keep track of waiting, failing and changing.

import { useEffect, useRef, useState } from "../vendor/preact.js";
import { isDenial, isTransient } from "./errors.js";
import { changed, join, sawChange } from "./refresh.js";
import { currentVisit, forgetVisits } from "./visits.js";

/**
 * Reads now, and again whenever the page refreshes. The last data stays until there is newer,
 * or the API denies it. It is also what the Back button first shows.
 * @template T
 * @param {string} key is unique on the page; a new key starts a new load
 * @param {(before: T | undefined, cause: Cause) => Promise<T>} read
 * @param {LoadOptions<T>} [options]
 * @returns {Loaded<T>}
 */
export function useLoad(key, read, options = {}) {
  const latest = useRef({ read, options, load: async (/** @type {Cause} */ _) => {} });
  Object.assign(latest.current, { read, options });
  const { steady } = options;
  const { kept } = currentVisit();
  /** @type {Omit<Loaded<T>, "reload"> & {key: string}} */
  const first = { key, data: kept.get(key), busy: !(steady && kept.has(key)) };
  const [stored, setState] = useState(first);
  const state = stored.key === key ? stored : first;
  if (state.data === undefined) kept.delete(key);
  else kept.set(key, state.data);

  useEffect(() => {
    let now = first;
    let latestRead = 0;
    /** The cause of the read that is under way. @type {Cause | undefined} */
    let underWay;
    /** @param {Partial<typeof first>} result */
    function set(result) {
      now = { ...now, ...result };
      setState(now);
    }
    /** @param {Cause} asked */
    async function load(asked) {
      // A change restarts the read that the user is waiting for, and keeps that read's cause.
      const cause = asked === "change" ? (underWay ?? asked) : asked;
      const reading = start(cause);
      if (!reading) return;
      const mine = ++latestRead;
      underWay = cause;
      set({ busy: true });
      const result = await reading.then(
        (data) => ({ data, error: undefined }),
        (error) => ({ data: isDenial(error) ? undefined : now.data, error }),
      );
      if (mine !== latestRead) return;
      underWay = undefined;
      if (isDenial(result.error) && !isDenial(now.error)) {
        // What else was read may be denied by now too.
        if (now.data !== undefined) forgetVisits();
        queueMicrotask(changed);
      }
      if (!isExpensive() && JSON.stringify(result.data) !== JSON.stringify(now.data)) sawChange();
      set({ ...result, cause, busy: false });
    }
    /** Returns no promise if the data is to stay as it is. @param {Cause} cause */
    function start(cause) {
      const { read, options } = latest.current;
      if (!steady || cause !== "change") return read(now.data, cause);
      const awaitsTheUser = now.error && now.cause !== "change";
      return now.data !== undefined && !awaitsTheUser && options.update?.(now.data);
    }
    function isChanging() {
      const test = latest.current.options.isChanging;
      if (!test) return isExpensive() && isTransient(now.error);
      return now.error ? isTransient(now.error) : now.data !== undefined && test(now.data);
    }
    const isExpensive = () => Boolean(latest.current.options.isExpensive?.(now.data));
    latest.current.load = load;
    const leave = join({ read: load, isChanging, isExpensive, isBusy: () => now.busy });
    set({});
    load(first.busy ? "refresh" : "change");
    return () => {
      latestRead++;
      leave();
    };
  }, [key]);
  return { ...state, reload: (cause) => latest.current.load(cause) };
}

const ENOUGH_ITEMS = 20;
const MAX_PAGES = 8;

/**
 * A list that grows each time the user asks for more, and is as long again when it is read again. A filtered page can
 * be empty and not the last, so one load follows a few cursors.
 * @template T
 * @param {string} key
 * @param {(cursor: string | null, cause: Cause) => Promise<Page<T>>} readPage
 * @param {LoadOptions<PagedList<T>>} [options]
 * @returns {Loaded<PagedList<T>>}
 */
export function useList(key, readPage, options) {
  /** @param {PagedList<T>} list @param {Cause} cause */
  async function extended({ items, nextCursor, loads }, cause) {
    const found = [];
    for (let pages = 0; pages < MAX_PAGES && found.length < ENOUGH_ITEMS; pages++) {
      const page = await readPage(nextCursor, cause);
      found.push(...page.items);
      nextCursor = page.nextCursor;
      if (!nextCursor) break;
    }
    return { items: [...items, ...found], nextCursor, loads: loads + 1 };
  }
  /** @param {PagedList<T> | undefined} before @param {Cause} cause */
  async function read(before, cause) {
    if (before && cause === "more") return extended(before, cause);
    let list = await extended({ items: [], nextCursor: null, loads: 0 }, cause);
    while (list.nextCursor && list.loads < (before?.loads ?? 1)) {
      list = await extended(list, cause);
    }
    return list;
  }
  return useLoad(key, read, options);
}
