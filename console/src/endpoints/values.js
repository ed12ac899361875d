// Converts between the endpoint form's texts and the API's fields. Only what the user changed is sent, which preserves
// the deployment's defaults and a colleague's edit of another field.

import { words } from "../lib/format.js";
import { written } from "./filter-and-template.js";

/** @param {string} text lines of "Name: value" */
function headersOf(text) {
  if (!text) return null;
  const pairs = text.split(/\s*\n\s*/).map((line, at) => {
    const [, name, value] = /^([^:]+?)\s*:\s*(.*)$/.exec(line) ?? [];
    if (!name) throw new Error(`Line ${at + 1} of 'headers' is not written as “Name: value”.`);
    return [name, value];
  });
  const headers = Object.fromEntries(pairs);
  if (Object.keys(headers).length < pairs.length)
    throw new Error("A name stands twice in 'headers'.");
  return headers;
}

/** Parsers for the fields that are not text in the API. @type {Record<string, (text: string) => unknown>} */
const READERS = {
  alias: (text) => text || null,
  eventTypes: words,
  channels: words,
  headers: headersOf,
  rateLimitPerSecond: (text) => (text ? Number(text) : null),
  captureResponseBody: (text) => text === "true",
  circuitBreaker: (text) => text === "true",
  filter: (text) => written("filter", text),
  template: (text) => written("template", text),
};

/** Each is an object in the API, and is given whole. */
const GROUPS = /** @type {const} */ (["oauth2", "tls", "target"]);

/** @param {Endpoint} endpoint @returns {Values} */
export const valuesOf = (endpoint) => ({
  name: endpoint.name,
  url: endpoint.url ?? "",
  alias: endpoint.alias ?? "",
  channels: endpoint.channels?.join(", ") ?? "",
  eventTypes: endpoint.eventTypes?.join(", ") ?? "",
  headers: Object.entries(endpoint.headers ?? {})
    .map(([name, mask]) => `${name}: ${mask}`)
    .join("\n"),
  rateLimitPerSecond: String(endpoint.rateLimitPerSecond ?? ""),
  captureResponseBody: String(endpoint.captureResponseBody),
  circuitBreaker: String(endpoint.circuitBreaker),
  bodyFormat: endpoint.bodyFormat,
  ...endpoint.written,
  ...Object.fromEntries(
    GROUPS.flatMap((group) =>
      Object.entries(endpoint[group] ?? {}).map(([name, text]) => [`${group}.${name}`, text]),
    ),
  ),
});

/** @param {Values} values @param {string} group */
function groupOf(values, group) {
  const given = Object.entries(values)
    .filter(([name, text]) => name.startsWith(`${group}.`) && text)
    .map(([name, text]) => [name.slice(group.length + 1), text]);
  return given.length ? Object.fromEntries(given) : null;
}

/** @param {Values} values @param {Values} edits */
export const changes = (values, edits) =>
  Object.fromEntries(
    Object.entries(edits).map(([name, text]) => {
      const [group, part] = name.split(".");
      return [group, part ? groupOf(values, group) : (READERS[name] ?? String)(text)];
    }),
  );
