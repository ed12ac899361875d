// What a form holds, and what of that its user has changed.

import { fromField } from "../lib/format.js";

const MAX_QUOTED_CHARACTERS = 200;

/** What each form would hold if it had been left alone. @type {WeakMap<HTMLFormElement, Values>} */
const starts = new WeakMap();

/** Without the spaces that come with pasting, and with times in UTC. @param {HTMLFormElement} form */
export function valuesOf(form) {
  /** @type {Values} */
  const values = {};
  for (const [name, value] of new FormData(form)) {
    const text = value instanceof File ? value.name : value.trim();
    values[name] = fieldOf(form, name).type === "datetime-local" ? fromField(text) : text;
  }
  return values;
}

/** @param {HTMLFormElement} form @param {string} name */
export const fieldOf = (form, name) =>
  /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/** From now on these values do not count as edits. @param {HTMLFormElement} form @param {Values} values */
export function startFrom(form, values) {
  starts.set(form, { ...starts.get(form), ...values });
}

/** The fields that the user has changed. An unticked box is empty. @param {HTMLFormElement} form @returns {Values} */
export function editsOf(form) {
  const [start, now] = [starts.get(form) ?? {}, valuesOf(form)];
  return Object.fromEntries(
    Object.keys({ ...start, ...now })
      .map((name) => [name, now[name] ?? ""])
      .filter(([name, text]) => text !== (start[name] ?? "")),
  );
}

/** @param {HTMLFormElement | null | undefined} form */
export const hasEdits = (form) => Boolean(form && Object.keys(editsOf(form)).length);

/** Shows what is saved, in each field that the user has left alone. @param {HTMLFormElement} form @param {Values} saved */
export function follow(form, saved) {
  const [edits, now] = [editsOf(form), valuesOf(form)];
  for (const [name, text] of Object.entries(saved)) {
    if (name in edits && edits[name] !== text) continue;
    if (text !== (now[name] ?? "")) fieldOf(form, name).value = text;
    startFrom(form, { [name]: text.trim() });
  }
}

/** Fields such as target.arn and target.roleArn are saved together. @param {string} name */
const groupOf = (name) => name.split(".")[0];

/**
 * Throws if saving would undo a change that the user has not seen. They have then seen it.
 * @param {HTMLFormElement} form
 * @param {Values} saved
 */
export function refuseOverwriting(form, saved) {
  const [start, now] = [starts.get(form) ?? {}, valuesOf(form)];
  const sent = Object.keys(editsOf(form)).map(groupOf);
  for (const group of new Set(sent)) {
    const names = Object.keys(now).filter((name) => groupOf(name) === group);
    // A part that a saved group lacks counts as empty. Any other missing field is unknown, and is skipped.
    const theirs = names
      .filter((name) => name in saved || name !== group)
      .map((name) => [name, saved[name]?.trim() ?? ""])
      .filter(([name, text]) => ![start[name] ?? "", now[name]].includes(text));
    if (!theirs.length) continue;
    startFrom(form, Object.fromEntries(theirs));
    const [[name, text]] = theirs;
    const cut =
      text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}…` : text;
    if (text) throw overwriting(`changed '${name}' to “${cut}”`);
    const isRemoved = name !== group && !names.some((one) => saved[one]);
    throw overwriting(isRemoved ? `removed '${group}'` : `emptied '${name}'`);
  }
}

/** @param {string} deed what a colleague has done */
export const overwriting = (deed) =>
  new Error(
    `Nothing was saved: somebody has ${deed} meanwhile. Save again to replace that with yours.`,
  );

/** For a form on a page: asks before a link or a reload drops its edits. @param {HTMLFormElement} form @returns {() => void} stops it */
export function guard(form) {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  /** @param {MouseEvent} click */
  function ask(click) {
    const leaves = click.target instanceof Element && click.target.closest("a[href]");
    if (leaves && hasEdits(form) && !confirm("Leave without saving?")) click.preventDefault();
  }
  addEventListener("click", ask, options);
  addEventListener("beforeunload", (event) => hasEdits(form) && event.preventDefault(), options);
  return () => listening.abort();
}

/** An edit as a PATCH takes it: an emptied field is null, and one that was left alone is absent. @param {string | undefined} text */
export const orNull = (text) => (text === "" ? null : text);
