import { Example } from "../catalog/detail.js";
import { useCatalog } from "../catalog/list.js";
import { post } from "../lib/api.js";
import { go } from "../lib/router.js";
import { FormDialog } from "../ui/dialog.js";
import { Field } from "../ui/forms.js";
import { Notice } from "../ui/parts.js";
import { whenLoaded } from "../ui/states.js";
import { html, useState } from "../vendor/preact.js";
import { addressOf, pathOf } from "./labels.js";

/** @param {EndpointProps} props */
export function SendTest({ scope, endpoint }) {
  const [chosen, choose] = useState("");
  const catalog = useCatalog();
  /** @param {Values} values */
  async function send({ type }) {
    const event = await post(`${pathOf(scope, endpoint)}/test`, { type: type || undefined });
    go(`${scope.path}/events/${event.id}`);
  }
  const warning =
    endpoint.bodyFormat === "data" || endpoint.template !== null
      ? "This endpoint is not sent the envelope, so its receiver cannot tell the example from a real event."
      : "Only “test”: true tells it from a real event. A receiver that does not look at that will act on it.";
  return html`<${FormDialog} title="Send a test" submit="Send" onSubmit=${send}>
    <p>It goes to <code>${addressOf(endpoint)}</code> alone${endpoint.hold && ", once the endpoint is resumed"}.</p>
    ${whenLoaded(catalog, (types) => {
      const examples = types
        .filter(({ example }) => example)
        .map(({ name }) => [name, `An example of ${name}`]);
      return (
        examples.length > 0 &&
        html`<${Field} label="What to send" name="type" options=${[["", "A plain test event"], ...examples]}
          onChange=${(/** @type {{target: HTMLSelectElement}} */ { target }) => choose(target.value)} />`
      );
    })}
    ${chosen && html`<${Notice} tone="warn">${warning}<//><div class="card"><${Example} name=${chosen} /></div>`}
  <//>`;
}
