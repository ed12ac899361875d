// The frame around every page: where you are, where you can go and who you are.

import { branding } from "./lib/branding.js";
import { ZONE } from "./lib/format.js";
import { me } from "./lib/rights.js";
import { go } from "./lib/router.js";
import { isFramed } from "./lib/session.js";
import { signOutEverywhere } from "./lib/tabs.js";
import { Action } from "./ui/actions.js";
import { Brand, Icon } from "./ui/parts.js";
import { html } from "./vendor/preact.js";

async function leave() {
  await signOutEverywhere();
  go("/");
}

/** @param {{path?: string, scope?: Scope, section?: string, children: Children}} props the path is a project's */
export function Shell({ path = "", scope, section, children }) {
  /** @param {string} name @param {string} label */
  const link = (name, label, parent = path) =>
    html`<a href="#${parent}/${name}" aria-current=${name === section ? "page" : "false"}>
      <${Icon} name=${name} />${label}
    </a>`;
  return html`<div class="shell">
    <aside>
      <a href="#/" aria-label="${branding.name}, start"><${Brand} /></a>
      ${path && html`<p class="project"><small>Project</small><b>${scope?.project.name ?? "…"}</b></p>`}
      <nav aria-label="Sections">
        ${
          path &&
          html`${link("overview", "Overview")}${link("deliveries", "Deliveries")}
            ${link("events", "Events")}${link("endpoints", "Endpoints")}${link("jobs", "Jobs")}
            ${scope?.may("provision") && link("members", "Members")}<hr />`
        }
        ${!me.projectId && link("projects", "Projects", "")}${link("event-types", "Event types")}
        ${me.kind === "admin" && html`${link("keys", "API keys", "")}${link("portal", "Portal", "")}`}
      </nav>
      <div class="who">
        <span>${me.name ?? "Administrator"}</span>
        ${!isFramed && html`<${Action} variant="small" does=${leave}>Sign out<//>`}
      </div>
    </aside>
    <main tabindex="-1">${children}<small class="zone">Times are in ${ZONE}.</small></main>
  </div>`;
}
