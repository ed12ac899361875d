// Modal dialogs, one at a time. They stand apart from the page, which may change beneath them.

import { forgetUnconfirmed } from "../lib/api.js";
import { restoreFocus } from "../lib/focus.js";
import { isFramed, lastSession } from "../lib/session.js";
import { html, render, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { hasEdits } from "./edits.js";
import { Form } from "./forms.js";

const UNDER_WAY = "The call is under way, and cannot be taken back. Wait for its answer.";
const UNCONFIRMED =
  "Only the same call again tells whether it took effect, and shows any secret. Close gives that up.";
const UNSAVED = "What you have entered is not saved yet. To drop it, press Cancel.";

const holder = /** @type {HTMLElement} */ (document.getElementById("dialog"));
/** Goes up whenever a dialog opens or closes. */
let opened = 0;

/** Opens a dialog, in place of any that is open. @param {Children} dialog */
export function show(dialog) {
  forgetUnconfirmed();
  render(html`<div key=${++opened}>${dialog}</div>`, holder);
  if (!dialog) restoreFocus();
}

const close = () => show(null);

/** Closes the dialog, unless that would lose something. */
export const leave = () => dispatchEvent(new Event("leave"));

/**
 * @param {{title: string, wide?: boolean, closeWarning?: string | false, children: Children}} props
 *   `closeWarning` is why neither Escape nor Back may close it now
 */
function Dialog({ title, wide, closeWarning, children }) {
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const [warning, warn] = useState("");
  useLayoutEffect(() => element.current?.showModal(), []);
  useLayoutEffect(() => {
    const listening = new AbortController();
    /** @param {string} type @param {(event: any) => unknown} listener */
    const on = (type, listener) =>
      addEventListener(type, listener, { signal: listening.signal, capture: true });
    // Whoever signs out wants nothing left on the screen.
    const unsaved = () =>
      lastSession()?.reason !== "left" && hasEdits(element.current?.querySelector("form"));
    const obstacle = () => closeWarning || (unsaved() ? UNSAVED : "");
    /** @param {Event} event */
    function leaving(event) {
      event.preventDefault();
      if (!obstacle()) return close();
      warn(obstacle());
      // A browser lets only one request to close be refused.
      if (!element.current?.open) element.current?.showModal();
    }
    warn("");
    on("leave", leaving);
    on("close", leaving);
    // A frame's page may renew its link in a moment.
    if (!isFramed) on("session", leaving);
    on("keydown", (event) => event.key === "Escape" && obstacle() && leaving(event));
    on("beforeunload", (event) => obstacle() && event.preventDefault());
    return () => listening.abort();
  }, [closeWarning]);
  return html`<dialog ref=${element} class=${wide && "wide"} aria-labelledby="dialog-title">
    <h2 id="dialog-title">${title}</h2>
    ${warning && html`<p class="notice warn" role="alert">${warning}</p>`}
    ${children}
  </dialog>`;
}

/**
 * It closes once `onSubmit` has succeeded, unless that has shown another dialog.
 * @param {import("./forms.js").FormProps & {title: string, wide?: boolean}} props
 */
export function FormDialog({ title, wide, onSubmit, ...form }) {
  const [closeWarning, setCloseWarning] = useState("");
  /** @param {Values} values @param {Values} edits */
  async function send(values, edits) {
    const own = opened;
    setCloseWarning(UNDER_WAY);
    try {
      await onSubmit(values, edits);
      if (opened === own) close();
    } catch (error) {
      setCloseWarning(
        /** @type {{unconfirmed?: boolean}} */ (error).unconfirmed ? UNCONFIRMED : "",
      );
      throw error;
    }
  }
  return html`<${Dialog} title=${title} wide=${wide} closeWarning=${closeWarning}>
    <${Form} onSubmit=${send} onCancel=${closeWarning === UNDER_WAY ? leave : close} ...${form} />
  <//>`;
}

/** @param {{title: string, wide?: boolean, once?: boolean, onDone?: () => void, children: Children}} props `once` is for what cannot be shown again */
export function InfoDialog({ children, once, onDone, ...dialog }) {
  function done() {
    close();
    onDone?.();
  }
  return html`<${Dialog} ...${dialog} closeWarning=${once && "This is not shown again. Copy it, and then press Done."}>
    <div class="form">
      <div class="stack">${children}</div>
      <footer><button class="primary" onClick=${done}>Done</button></footer>
    </div>
  <//>`;
}

/** A button that opens a dialog. @param {{dialog: Function, variant?: string, children: Children}} props the others are the dialog's */
export const DialogButton = ({ dialog, variant, children, ...props }) =>
  html`<button class=${variant} onClick=${() => show(html`<${dialog} ...${props} />`)}>${children}</button>`;
