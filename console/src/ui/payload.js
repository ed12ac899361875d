// Shows JSON as it was written, or with other white space.

import { tokensOf } from "../lib/json.js";
import { html, useState } from "../vendor/preact.js";
import { Card, Copy, Switch } from "./parts.js";

const MAX_COLOURED_TOKENS = 5000;
const MAX_INDENT = 20;
const VIEWS = ["As published", "Indented"];
let preferred = VIEWS[0];

/** Changes only the white space between tokens. @param {string[]} tokens */
function indented(tokens) {
  let depth = 0;
  /** @param {number} level */
  const line = (level) => `\n${"  ".repeat(Math.min(level, MAX_INDENT))}`;
  return tokens.flatMap((token) => {
    if (token === "{" || token === "[") return [token, line(++depth)];
    if (token === "}" || token === "]") return [line(--depth), token];
    if (token === ",") return [token, line(depth)];
    if (token.endsWith(":")) return [token, " "];
    return token.trim() ? [token] : [];
  });
}

/** @param {string} text */
export const withIndents = (text) => indented(tokensOf(text)).join("");

/** @param {string} token */
function coloured(token) {
  if (token === ",") return html`,<wbr />`;
  if (token.endsWith(":")) return html`<span class="key">${token}</span>`;
  if (token.startsWith('"')) return html`<span class="string">${token}</span>`;
  return /^[\w-]/.test(token) ? html`<span class="literal">${token}</span>` : token;
}

/** @param {{text: string, indent: boolean, label: string}} props */
export function Json({ text, indent, label }) {
  const tokens = indent ? indented(tokensOf(text)) : tokensOf(text);
  return html`<pre class="payload" tabindex="0" role="group" aria-label=${label}>
    ${tokens.length > MAX_COLOURED_TOKENS ? tokens.join("") : tokens.map(coloured)}
  </pre>`;
}

/** @param {{text: string, note?: string}} props */
export function Payload({ text, note }) {
  const [view, setView] = useState(preferred);
  preferred = view;
  const actions = html`<${Switch} options=${VIEWS} chosen=${view} onChoose=${setView} />
    <${Copy} text=${text} what="the payload as published" />`;
  return html`<${Card} title="Payload" actions=${actions}>
    <${Json} text=${text} indent=${view !== VIEWS[0]} label="Envelope" />
    ${note && html`<footer class="muted">${note}</footer>`}
  <//>`;
}
