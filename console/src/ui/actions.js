// Buttons that change something, and the message that says how it went.

import { redirect } from "../lib/router.js";
import { html, useEffect, useRef, useState } from "../vendor/preact.js";

/** @param {string} text @param {"good" | "bad"} [tone] */
export function announce(text, tone = "good") {
  dispatchEvent(new CustomEvent("announce", { detail: { text, tone } }));
}

/** Takes away an earlier message, which must not pass for the result of what comes next. */
export function dismissAnnouncement() {
  dispatchEvent(new CustomEvent("announce"));
}

/** A success message disappears by itself. An error stays until it is dismissed. */
export function Announcements() {
  const [message, setMessage] = useState(/** @type {{text: string, tone: string} | null} */ (null));
  useEffect(() => {
    /** @param {Event} event */
    const show = (event) => setMessage(/** @type {CustomEvent} */ (event).detail);
    addEventListener("announce", show);
    return () => removeEventListener("announce", show);
  }, []);
  useEffect(() => {
    const timer = message?.tone === "good" ? setTimeout(() => setMessage(null), 5000) : 0;
    return () => clearTimeout(timer);
  }, [message]);
  return html`<div class="announcements" role="status">
    ${
      message &&
      html`<div class="notice ${message.tone}">
        <p>${message.text}</p>
        <button class="small" onClick=${() => setMessage(null)}>Dismiss</button>
      </div>`
    }
  </div>`;
}

/**
 * Runs one action at a time. It keeps its own flag, since a double click can beat a render.
 * @param {(error: Error) => void} onError
 * @returns {[boolean, (action: () => unknown) => Promise<void>]}
 */
export function useAction(onError) {
  const running = useRef(false);
  const [busy, setBusy] = useState(false);
  /** @param {() => unknown} action */
  async function run(action) {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    try {
      await action();
    } catch (error) {
      onError(/** @type {Error} */ (error));
    } finally {
      running.current = false;
      setBusy(false);
    }
  }
  return [busy, run];
}

/** @param {{does: () => Promise<unknown>, variant?: string, children: Children}} props */
export function Action({ does, variant, children }) {
  const [busy, run] = useAction((/** @type {Error & {unconfirmed?: boolean}} */ error) => {
    const doubt = error.unconfirmed ? " It may or may not have taken effect." : "";
    announce(error.message + doubt, "bad");
  });
  // Not `disabled`, which would take the keyboard's focus away.
  return html`<button class=${variant} aria-disabled=${busy}
    onClick=${(/** @type {MouseEvent} */ click) => click.detail < 2 && run(does)}>${children}</button>`;
}

/** @param {{to: string}} props */
export function Redirect({ to }) {
  useEffect(() => redirect(to), [to]);
  return null;
}
