// The focus never falls back to the top of the page. When its element is removed, the nearest ancestor that is left
// takes it.

/** The element that last had the focus outside a dialog, and its ancestors. @type {HTMLElement[]} */
let trail = [];

export function restoreFocus() {
  if (document.activeElement !== document.body || !document.hasFocus()) return;
  const ancestor = trail.find((element) => element.isConnected);
  if (ancestor && ancestor.tabIndex < 0) ancestor.tabIndex = -1;
  ancestor?.focus({ preventScroll: true });
}

export function keepFocus() {
  addEventListener("focusin", (event) => {
    const around = event.composedPath().filter((node) => node instanceof HTMLElement);
    if (!around.some((element) => element.matches("dialog"))) trail = around.slice(0, -2);
  });
  const watcher = new MutationObserver(() => trail[0]?.isConnected === false && restoreFocus());
  watcher.observe(document.body, { childList: true, subtree: true });
}
