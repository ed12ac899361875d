// Forms and their fields. The browser holds what is typed until the form is submitted.

import { withFieldLabels } from "../lib/errors.js";
import { ZONE } from "../lib/format.js";
import {
  createContext,
  html,
  useContext,
  useLayoutEffect,
  useRef,
  useState,
} from "../vendor/preact.js";
import { dismissAnnouncement, useAction } from "./actions.js";
import { editsOf, follow, guard, refuseOverwriting, startFrom, valuesOf } from "./edits.js";

/** This keeps a year to four digits, in UTC too. */
const LATEST = "2999-12-31T23:59";

/** What was typed into a form's fields, for those that another choice hides and brings back. */
const Typed = createContext(/** @type {Values} */ ({}));

/** @param {Element | undefined} field */
const unfold = (field) => field?.closest("details")?.setAttribute("open", "");

/**
 * @typedef {object} FormProps
 * @property {string} submit
 * @property {string} [variant]
 * @property {(values: Values, edits: Values) => unknown} onSubmit to change something, it sends the edits alone
 * @property {() => Promise<Values>} [readSaved] tells whether a colleague has changed the same fields
 * @property {Children} children
 */

/**
 * After a call that may have taken effect, the fields are locked: only the same call is safe.
 * @param {FormProps & {saved?: Values, onCancel?: () => void}} props `saved` fills a form that stays on its page
 */
export function Form({
  submit,
  variant = "primary",
  onSubmit,
  onCancel,
  saved,
  readSaved,
  children,
}) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const sent = useRef(/** @type {Values[]} */ ([]));
  const typed = useRef(/** @type {Values} */ ({})).current;
  useLayoutEffect(() => {
    if (!form.current) return;
    startFrom(form.current, valuesOf(form.current));
    return saved && guard(form.current);
  }, []);
  useLayoutEffect(() => {
    if (saved && form.current) follow(form.current, saved);
  }, [saved]);
  const [error, setError] = useState(
    /** @type {(Error & {unconfirmed?: boolean}) | null} */ (null),
  );
  const [busy, run] = useAction(setError);
  const locked = Boolean(error?.unconfirmed && onCancel);
  const problem = error && form.current && withFieldLabels(error, form.current);
  useLayoutEffect(() => {
    const field = problem?.field;
    unfold(field);
    field?.setAttribute("aria-invalid", "true");
    /** @type {HTMLElement | null | undefined} */
    const next = locked ? form.current?.querySelector("footer > :last-child") : field;
    next?.focus();
    return () => field?.removeAttribute("aria-invalid");
  }, [error]);
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function send(event) {
    event.preventDefault();
    const element = event.currentTarget;
    run(async () => {
      dismissAnnouncement();
      if (!locked) {
        sent.current = [valuesOf(element), editsOf(element)];
        if (readSaved) refuseOverwriting(element, await readSaved());
      }
      const [values, edits] = sent.current;
      await onSubmit(values, edits);
      startFrom(element, edits);
      setError(null);
    });
  }
  /** @param {{target: HTMLInputElement}} event */
  function remember({ target }) {
    if (target.name && target.type !== "file") typed[target.name] = target.value;
  }
  return html`<form class="form" ref=${form} onSubmit=${send} onInput=${remember}
    oninvalidCapture=${(/** @type {{target: Element}} */ { target }) => unfold(target)}>
    <div class="stack" tabindex=${locked ? 0 : undefined}>
      <fieldset class="stack" disabled=${locked}><${Typed.Provider} value=${typed}>${children}<//></fieldset>
    </div>
    <footer>
      ${
        problem &&
        !busy &&
        html`<p class="notice bad" role="alert">
          ${problem.text}
          ${error.unconfirmed && ` It may or may not have taken effect. Press “${submit}” again: it is not done twice.`}
        </p>`
      }
      ${onCancel && html`<button type="button" aria-disabled=${busy} onClick=${onCancel}>${locked ? "Close" : "Cancel"}</button>`}
      <button class=${variant} aria-disabled=${busy}>${submit}</button>
    </footer>
  </form>`;
}

/** Makes an event handler that passes the field's value to a setter. @param {(text: string) => void} set */
export const into =
  (set) =>
  (/** @type {{target: {value: string}}} */ { target }) =>
    set(target.value);

let fieldsMade = 0;

/**
 * An input, or with `options` a choice, or with `rows` a text area.
 * @param {{label: string, name: string, hint?: Children, initial?: string | number | null, options?: Values | string[][], suggestions?: string[][], type?: string, rows?: number}} props
 *   each option or suggestion is a value and its text
 */
export function Field({ label, hint, initial: given, options, suggestions, ...rest }) {
  const [earlier] = useState(useContext(Typed)[rest.name]);
  const initial = earlier ?? given;
  const [id] = useState(() => `field-${++fieldsMade}`);
  const isTime = rest.type === "datetime-local";
  const described = [isTime && `${id}-zone`, hint && `${id}-hint`].filter(Boolean).join(" ");
  const shared = {
    id,
    "aria-describedby": described || undefined,
    max: isTime ? LATEST : undefined,
    ...rest,
  };
  /** @param {string[]} option */
  const option = ([value, text]) =>
    html`<option key=${value} value=${value} defaultSelected=${value === initial}>${text}</option>`;
  const control = options
    ? html`<select ...${shared}>
        ${(Array.isArray(options) ? options : Object.entries(options)).map(option)}
      </select>`
    : html`<${rest.rows ? "textarea" : "input"} autocomplete="off" autocapitalize="off"
        spellcheck=${false} defaultValue=${initial ?? ""} list=${suggestions && `${id}-list`} ...${shared} />`;
  return html`<div class="field">
    <div class="line">
      <label for=${id}>${label}</label>${isTime && html`<small id="${id}-zone">${ZONE}</small>`}
    </div>
    ${control}
    ${suggestions && html`<datalist id="${id}-list">${suggestions.map(option)}</datalist>`}
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

/** @param {{label: Children, hint?: string, name?: string}} props */
export const Checkbox = ({ label, hint, ...box }) => html`<label class="tick">
  <input type="checkbox" ...${box} /><span>${label}${hint && html`<small>${hint}</small>`}</span>
</label>`;
