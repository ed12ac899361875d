// Searching and filtering. What the user chose lives in the address.

import { moment, toField } from "../lib/format.js";
import { go, here, route } from "../lib/router.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { valuesOf } from "./edits.js";
import { Empty, Icon, Switch } from "./parts.js";

/** @param {HTMLFormElement | null} form */
const fieldsOf = (form) =>
  /** @type {HTMLInputElement[]} */ ([...(form?.querySelectorAll("[name]") ?? [])]);

/** Puts all that the fields hold into the address. @param {HTMLFormElement} form @param {Values} [more] */
function apply(form, more) {
  if (!form.reportValidity()) return;
  const values = valuesOf(form);
  // A time in the address has seconds, which its field does not show.
  const given = fieldsOf(form)
    .filter(
      ({ name, type, value }) =>
        type !== "datetime-local" || !value || value !== toField(route().query.get(name) ?? ""),
    )
    .map(({ name }) => [name, values[name] ?? ""]);
  go(here({ ...Object.fromEntries(given), ...more }));
}

/**
 * Fields that mirror the URL's parameters of the same names. Each keeps what is typed until its own
 * parameter changes.
 * @param {{query: URLSearchParams, children: Children}} props
 */
export function Filters({ query, children }) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const before = useRef(new URLSearchParams());
  useLayoutEffect(() => {
    for (const field of fieldsOf(form.current)) {
      const value = query.get(field.name) ?? "";
      if (value === (before.current.get(field.name) ?? "")) continue;
      if (field.type === "checkbox") field.checked = value !== "";
      else field.value = field.type === "datetime-local" ? toField(value) : value;
    }
    before.current = query;
  }, [query.toString()]);
  /** @param {Event & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    apply(event.currentTarget);
  }
  /** @param {Event & {currentTarget: HTMLFormElement, target: Element}} event */
  const applyChoice = (event) => event.target.matches("select, [type=checkbox]") && submit(event);
  return html`<form class="filters" ref=${form} onSubmit=${submit} onChange=${applyChoice}>
    ${children}
  </form>`;
}

/** A filter with a button for each value. Like a choice, it applies the others too. @param {{query: URLSearchParams, name: string, options: Values}} props each label with its value */
export const FilterSwitch = ({
  query,
  name,
  options,
}) => html`<${Switch} options=${Object.keys(options)}
  chosen=${Object.keys(options).find((label) => options[label] === (query.get(name) ?? ""))}
  onChoose=${(/** @type {string} */ label, /** @type {HTMLFormElement} */ form) => apply(form, { [name]: options[label] })} />`;

/** Folded on a phone until one of them is used, or they would fill the screen. @param {{used: boolean, children: Children}} props */
export function MoreFilters({ used, children }) {
  const [wide] = useState(innerWidth >= 800);
  return html`<details open=${wide || used}><summary>More filters</summary><div>${children}</div></details>`;
}

/** @param {{label: string, placeholder: string, initial?: string | null, onFind: (text: string) => void}} props */
export function Find({ label, placeholder, initial, onFind }) {
  const box = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => {
    if (box.current) box.current.value = initial ?? "";
  }, [initial]);
  /** @param {SubmitEvent} event */
  function find(event) {
    event.preventDefault();
    onFind(box.current?.value.trim() ?? "");
  }
  return html`<form class="find" role="search" onSubmit=${find}>
    <${Icon} name="search" />
    <input ref=${box} type="search" maxlength="256" autocomplete="off" aria-label=${label} placeholder=${placeholder} />
  </form>`;
}

/** @param {URLSearchParams} query @returns {Values} */
export const periodInWords = (query) => ({
  since: `from ${moment(query.get("since") ?? "")}`,
  until: `until ${moment(query.get("until") ?? "")}`,
});

/**
 * Any one filter may be why a list is empty, so it names each, with a way to drop it.
 * @param {{title: string, query: URLSearchParams, filters: Values, ways?: Children, children: Children}} props
 *   `filters` has the words for each parameter
 */
export function NoMatch({ title, query, filters, ways, children }) {
  const links = Object.entries(filters)
    .filter(([name]) => query.get(name))
    .map(
      ([name, text]) =>
        html`<a class="button" href="#${here({ [name]: "" })}">Without “${text}”</a>`,
    );
  return html`<${Empty} title=${title} action=${html`<div class="actions">${ways}${links}</div>`}>
    ${children}
  <//>`;
}
