// The small pieces that every page is made of.

import { branding } from "../lib/branding.js";
import { moment } from "../lib/format.js";
import { backLink } from "../lib/visits.js";
import { html, useEffect, useState } from "../vendor/preact.js";

const ICONS = {
  overview: "M3 12h4l3-8 4 16 3-8h4",
  jobs: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M12 7v5l3 3",
  "event-types": "M5 19V5a2 2 0 0 1 2-2h12v14H7a2 2 0 0 0 0 4h12M9 8h6",
  portal: "M3 5h18v14H3zM3 10h18",
  deliveries: "M21 3 10 14M21 3l-7 18-4-7-7-4z",
  events: "M13 2 4 14h7l-1 8 9-12h-7z",
  endpoints: "M9 2v5M15 2v5M6 7h12v5a6 6 0 0 1-12 0zM12 18v4",
  members: "M8 8a4 4 0 1 0 8 0 4 4 0 0 0-8 0M4 21a8 6 0 0 1 16 0",
  projects: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  keys: "M3 16a5 5 0 1 0 10 0 5 5 0 0 0-10 0M12 12l9-9M17 7l3 3",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 0 0-14 0M16 16l5 5",
};

/** @param {{name: keyof typeof ICONS}} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

export const Brand = () =>
  html`<span class="brand">${branding.logo && html`<img src=${branding.logo} class=${branding.ink} alt="" />`}${branding.name}</span>`;

/** @param {{title: string, back?: [string, string], badge?: Children, about?: Children, children?: Children}} props */
export function Heading({ title, back, badge, about, children }) {
  useEffect(() => {
    document.title = `${title} · ${branding.name}`;
  }, [title, branding.name]);
  return html`<header class="heading">
    <div>
      ${back && html`<a class="back" ...${backLink(back[1])}>${back[0]}</a>`}
      <div class="title"><h1>${title}</h1>${badge}</div>
      ${about && html`<p class="muted">${about}</p>`}
    </div>
    <div class="actions">${children}</div>
  </header>`;
}

/** @param {{title: string, actions?: Children, children: Children}} props */
export const Card = ({
  title,
  actions,
  children,
}) => html`<section class="card" aria-label=${title}>
  <header><h2>${title}</h2><div class="actions">${actions}</div></header>
  ${children}
</section>`;

/** @param {{tone: string, children: Children}} props */
export const Badge = ({ tone, children }) => html`<span class="badge ${tone}">${children}</span>`;

/** @param {{tone: string, title?: string, action?: Children, children: Children}} props */
export const Notice = ({ tone, title, action, children }) => html`<div class="notice ${tone}">
  <div>${title && html`<strong>${title}</strong>`}<p>${children}</p></div>
  ${action}
</div>`;

/** @param {{title: string, action?: Children, children: Children}} props */
export const Empty = ({ title, action, children }) => html`<div class="empty">
  <strong>${title}</strong><p class="muted">${children}</p>${action}
</div>`;

/** @param {{at: string}} props */
export const Time = ({ at }) => html`<time datetime=${at} title=${at}>${moment(at)}</time>`;

/**
 * When an event was published, which is what lists are sorted and filtered by.
 * @param {{at: string, other: string, called: string}} props `other` is a time of the row's own, shown if it is over a minute off
 */
export const Published = ({ at, other, called }) => html`<${Time} at=${at} />
  ${Math.abs(Date.parse(at) - Date.parse(other)) > 60_000 && html`<small>${called} ${moment(other)}</small>`}`;

/** @param {{facts: Record<string, Children>}} props a fact without a value is left out */
export const Facts = ({ facts }) => html`<dl class="facts">
  ${Object.entries(facts).map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}
</dl>`;

/** @param {{options: string[], chosen: string, onChoose: (option: string, form: HTMLFormElement | null) => void}} props */
export const Switch = ({ options, chosen, onChoose }) => html`<div class="switch">
  ${options.map(
    (option) => html`<button type="button" aria-pressed=${option === chosen}
      onClick=${(/** @type {{currentTarget: HTMLButtonElement}} */ click) => onChoose(option, click.currentTarget.form)}>${option}</button>`,
  )}
</div>`;

/** @param {{text: string, what: string}} props */
export function Copy({ text, what }) {
  const [outcome, setOutcome] = useState("");
  // A page that came over plain HTTP from another host has no clipboard.
  const copy = () =>
    (navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
      () => setOutcome("Copied"),
      () => setOutcome("Select it to copy"),
    );
  return html`<button type="button" class="small" aria-label="Copy ${what}" aria-live="polite"
    onClick=${copy} onBlur=${() => setOutcome("")}>${outcome || "Copy"}</button>`;
}

/** @param {{text: string, what: string}} props */
export const Secret = ({ text, what }) =>
  html`<div class="secret"><code>${text}</code><${Copy} text=${text} what=${what} /></div>`;

/** @param {{id: string}} props */
export const Id = ({ id }) =>
  html`<span class="id"><code>${id}</code><${Copy} text=${id} what=${id} /></span>`;

/** The owner's own strings, as facts. @param {Values} metadata */
export const metadataOf = (metadata) =>
  Object.entries(metadata).length > 0 &&
  Object.entries(metadata).map(
    ([name, value]) => html`<div><span class="muted">${name}</span> ${value}</div>`,
  );
