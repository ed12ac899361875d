import { change, post } from "../lib/api.js";
import { forgetVisits } from "../lib/visits.js";
import { announce } from "../ui/actions.js";
import { FormDialog } from "../ui/dialog.js";
import { Checkbox } from "../ui/forms.js";
import { html, useRef } from "../vendor/preact.js";

/** @param {{scope: Scope, event: EventHeader}} props */
export function EraseEvent({ scope, event: { id, resource } }) {
  const job = useRef(null);
  /** @param {Values} values */
  async function erase({ all }) {
    forgetVisits();
    // The job goes first: once the event is erased, nothing tells its resource any more.
    if (all) job.current ??= await post(`${scope.path}/erasures`, { resourceId: resource?.id });
    await change("DELETE", `${scope.path}/events/${id}`);
    announce(`The event is erased.${all ? " A job is erasing the resource's others." : ""}`);
  }
  return html`<${FormDialog} title="Erase this event?" submit="Erase for good" variant="danger" onSubmit=${erase}>
    <p>The data and the resource of <code>${id}</code> are removed, with the replies that were kept for it.
      It is never sent again, and its pending deliveries fail. This cannot be undone.</p>
    ${resource && html`<${Checkbox} name="all" label=${html`Also erase every other event whose resource has the id <code>${resource.id}</code>`} />`}
  <//>`;
}
