// An endpoint's event types: typed, or ticked in the catalog.

import { words } from "../lib/format.js";
import { Checkbox, Field, into } from "../ui/forms.js";
import { html, useState } from "../vendor/preact.js";
import { covers, Deprecated, mentions, useCatalog } from "./list.js";

const FEW_TYPES = 6;

/** @param {{initial: string, hint: string}} props */
export function TypePicker({ initial, hint }) {
  const [text, setText] = useState(initial);
  const [sought, seek] = useState("");
  const { data: types = [], error } = useCatalog();
  /** @type {string[]} */
  const patterns = words(text) ?? [];
  const prefixes = patterns.filter((pattern) => pattern.endsWith("*"));
  const unknown = patterns.filter(
    (pattern) =>
      !pattern.startsWith("webhook_") && !types.some(({ name }) => covers([pattern], name)),
  );
  /** @param {EventType} type */
  function tick(type) {
    const others = patterns.filter((pattern) => pattern !== type.name);
    const toggled = patterns.includes(type.name) ? others : [...others, type.name];
    return html`<${Checkbox} key=${type.name} label=${html`${type.name} <${Deprecated} type=${type} />`}
      hint=${type.description?.split("\n")[0]} checked=${covers(patterns, type.name)}
      disabled=${covers(prefixes, type.name)} onChange=${() => setText(toggled.join(", "))} />`;
  }
  return html`<div class="field">
    <${Field} label="Event types" name="eventTypes" value=${text} onInput=${into(setText)} hint=${hint} />
    <small class="wrong" role="status">
      ${error && "The catalog could not be loaded, but types can be typed."}
      ${types.length > 0 && unknown.length > 0 && `Nothing in the catalog matches ${unknown.join(", ")}.`}
    </small>
    ${
      types.length > 0 &&
      html`<div class="picker" role="group" aria-label="The catalog">
        ${
          types.length > FEW_TYPES &&
          html`<input type="search" aria-label="Find an event type" placeholder="Find an event type" onInput=${into(seek)}
            onKeyDown=${(/** @type {KeyboardEvent} */ event) => event.key === "Enter" && event.preventDefault()} />`
        }
        <div tabindex="0">${types.filter((type) => mentions(type, sought.trim())).map(tick)}</div>
      </div>`
    }
  </div>`;
}
