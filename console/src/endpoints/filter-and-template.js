// An endpoint's content filter and template, with a preview of both as they are typed.

import { useCatalog } from "../catalog/list.js";
import { call, get, jsonOf, RawJson } from "../lib/api.js";
import { withFieldLabels } from "../lib/errors.js";
import { words } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { Field, into } from "../ui/forms.js";
import { Badge } from "../ui/parts.js";
import { Json } from "../ui/payload.js";
import { html, useEffect, useRef, useState } from "../vendor/preact.js";
import { pathOf } from "./labels.js";
import { CHAT_TEMPLATES } from "./templates.js";

const TYPING_PAUSE_MS = 300;

/** The API's reasons why the endpoint would not get the event. @type {Values} */
const REASONS = {
  event_types: "The event types leave it out",
  channels: "The channels leave it out",
  filter: "The filter leaves it out",
  test_for_another: "It is a test of another endpoint",
  muted: "It passes, but the endpoint is muted",
  disabled: "It passes, but the endpoint is disabled",
};

/** Returns null for an empty field. @param {string} name @param {string} text */
export function written(name, text) {
  try {
    return text.trim() ? new RawJson(text.trim()) : null;
  } catch {
    throw new Error(`'${name}' is not valid JSON. Names and texts need straight double quotes.`);
  }
}

/** The sample events for a preview, each with its label. @param {Scope} scope @returns {[string, object][]} */
function useSamples(scope) {
  const path = `${scope.path}/events?service=false&limit=10`;
  /** @type {Loaded<Page<EventHeader>>} */
  const recent = useLoad(`samples ${path}`, () => get(path), { steady: true });
  const { data: types = [] } = useCatalog();
  return /** @type {[string, object][]} */ ([
    ...(recent.data?.items ?? [])
      .filter(({ erased }) => !erased)
      .map(({ id, type }) => [`${type} ${id}`, { eventId: id }]),
    ...types
      .filter(({ example }) => example)
      .map(({ name, example }) => [`An example of ${name}`, { type: name, data: example }]),
    ["An event with no data", { type: "example", data: {} }],
  ]);
}

/** What is typed into the form around the element. @param {{current: HTMLElement | null}} inside @param {string} name */
function useTyped(inside, name) {
  const [text, setText] = useState("");
  useEffect(() => {
    const form = inside.current?.closest("form");
    if (!form) return;
    const read = () => setText(String(new FormData(form).get(name) ?? ""));
    // A tick in the catalog reaches its field only with the next render.
    const soon = () => setTimeout(read);
    read();
    form.addEventListener("input", soon);
    return () => form.removeEventListener("input", soon);
  }, []);
  return text;
}

/** @param {{scope: Scope, endpoint?: Endpoint, filter: string, template: string}} props */
function Preview({ scope, endpoint, filter, template }) {
  const samples = useSamples(scope);
  const [chosen, choose] = useState("");
  const [label, sample] = samples.find(([name]) => name === chosen) ?? samples[0];
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const types = useTyped(box, "eventTypes");
  const channels = useTyped(box, "channels");
  const [shown, show] = useState(
    /** @type {{reason?: string | null, body?: string, problem?: string}} */ ({}),
  );
  useEffect(() => {
    let current = true;
    async function ask() {
      const tried = { filter: written("filter", filter), template: written("template", template) };
      // For a new endpoint, an empty field means the deployment's default.
      const none = endpoint ? null : undefined;
      const takes = { eventTypes: words(types) ?? none, channels: words(channels) ?? none };
      const body = jsonOf({ ...sample, ...tried, endpoint: takes });
      const path = endpoint ? pathOf(scope, endpoint) : scope.path;
      return JSON.parse(await call(`${path}/preview`, { method: "POST", body }));
    }
    /** @param {Error} error */
    const explain = (error) => ({
      problem: withFieldLabels(error, box.current?.closest("form") ?? document).text,
    });
    show({});
    const timer = setTimeout(async () => {
      const result = await ask().catch(explain);
      if (current) show(result);
    }, TYPING_PAUSE_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [label, filter, template, types, channels]);
  return html`<div class="stack" ref=${box}>
    <${Field} label="Preview with" options=${samples.map(([name]) => [name, name])} value=${label}
      onChange=${into(choose)} />
    <div class="stack preview" role="status">
      ${shown.problem && html`<p class="notice warn">${shown.problem}</p>`}
      ${
        (filter.trim() || shown.reason) &&
        shown.body &&
        html`<p><${Badge} tone=${shown.reason ? "off" : "good"}>
          ${shown.reason ? REASONS[shown.reason] : "It passes the filter"}
        <//></p>`
      }
      ${template.trim() && shown.body && html`<div class="card"><${Json} text=${shown.body} indent label="The body" /></div>`}
    </div>
  </div>`;
}

/** @param {{scope: Scope, endpoint?: Endpoint, initial?: Values}} props */
export function FilterAndTemplate({ scope, endpoint, initial }) {
  const [filter, setFilter] = useState(initial?.filter ?? "");
  const [template, setTemplate] = useState(initial?.template ?? "");
  const ready = Object.entries(CHAT_TEMPLATES).map(
    ([name, body]) => html`<button type="button" class="small"
      onClick=${() => setTemplate(JSON.stringify(body, null, 2))}>${name}</button>`,
  );
  return html`<details open=${Boolean(initial?.filter || initial?.template)}>
    <summary>Filter and template</summary>
    <div class="stack">
      <${Field} label="Content filter" name="filter" rows=${3} class="mono" value=${filter} onInput=${into(setFilter)}
        placeholder=${'{"data": {"total": [{"numeric": [">", 100]}]}}'}
        hint="An EventBridge event pattern. Only events that match it are sent." />
      <${Field} label="Template" name="template" rows=${5} class="mono" value=${template} onInput=${into(setTemplate)}
        placeholder=${'{"text": "Paid: {{data.total}}"}'}
        hint="JSON that becomes the body. {{data.total}} stands for that part of the event." />
      <div class="actions"><span class="muted">Replace it with one for</span>${ready}</div>
      ${(filter.trim() || template.trim()) && html`<${Preview} scope=${scope} endpoint=${endpoint} filter=${filter} template=${template} />`}
    </div>
  </details>`;
}
