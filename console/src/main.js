// Starts the console, and draws it again when the address, the session or the branding changes.

import { applyBranding } from "./lib/branding.js";
import { keepFocus } from "./lib/focus.js";
import { route } from "./lib/router.js";
import { session, takeTokenFromUrl } from "./lib/session.js";
import { borrowSession } from "./lib/tabs.js";
import { currentVisit, forgetVisits, showRoute } from "./lib/visits.js";
import { SignedIn } from "./pages.js";
import { SignedOut } from "./signed-out.js";
import { Announcements } from "./ui/actions.js";
import { leave } from "./ui/dialog.js";
import { html, render } from "./vendor/preact.js";

const root = /** @type {HTMLElement} */ (document.getElementById("console"));

function draw() {
  // The key drops all that was read with another credential.
  const key = session()?.credential;
  const page = key === undefined ? SignedOut : SignedIn;
  render(html`<${page} key=${key} ...${route()} /><${Announcements} />`, root);
}

function navigated() {
  takeTokenFromUrl(currentVisit().hash);
  if (location.hash !== currentVisit().hash) leave();
  showRoute(draw);
}

applyBranding(JSON.parse(decodeURIComponent(document.documentElement.dataset.branding ?? "")));
takeTokenFromUrl("");
borrowSession().then(() => {
  root.replaceChildren();
  keepFocus();
  addEventListener("hashchange", navigated);
  addEventListener("branding", draw);
  addEventListener("session", () => {
    forgetVisits();
    draw();
  });
  navigated();
});
