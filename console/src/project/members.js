// Who may enter a project: members, and the holders of portal links.

import { get, post, withQuery } from "../lib/api.js";
import { moment } from "../lib/format.js";
import { useList } from "../lib/load.js";
import { mayEverywhere } from "../lib/rights.js";
import { Action, announce } from "../ui/actions.js";
import { DialogButton, FormDialog, InfoDialog, show } from "../ui/dialog.js";
import { Field } from "../ui/forms.js";
import { Card, Empty, Heading, Secret, Time } from "../ui/parts.js";
import { List, Refresh } from "../ui/states.js";
import { html } from "../vendor/preact.js";

const ROLES = { editor: "Editor", viewer: "Viewer" };
const LIFETIMES = { 3600: "An hour", 86400: "24 hours", 604800: "7 days" };

/** @param {{initial?: string}} props */
const Role = ({
  initial,
}) => html`<${Field} label="Role" name="role" options=${ROLES} initial=${initial}
  hint="A viewer only reads. An editor also manages endpoints and deliveries." />`;

/** @param {{scope: Scope, member?: Member}} props */
const SetMember = ({ scope, member }) => html`<${FormDialog}
  title=${member ? "Change the role" : "Add a member"} submit=${member ? "Save" : "Add"}
  onSubmit=${(/** @type {Values} */ values, /** @type {Values} */ edits) => post(`${scope.path}/members`, { subject: member?.subject, ...(member ? edits : values), expect: member ? "existing" : "new" })}>
  ${
    member
      ? html`<p><strong><bdi>${member.subject}</bdi></strong> has it from their next call on.</p>`
      : html`<${Field} label="Subject" name="subject" required hint="The “sub” of their tokens: your id for the user, or an email address." />`
  }
  <${Role} initial=${member?.role} />
<//>`;

/** @param {{scope: Scope, member: Member}} props */
const Remove = ({ scope, member: { subject } }) => html`<${FormDialog} title="Remove this member?"
  submit="Remove" variant="danger" onSubmit=${() => post(`${scope.path}/members/remove`, { subject })}>
  <p><strong><bdi>${subject}</bdi></strong> loses access to this project at once, even with a token
    that is still valid.</p>
<//>`;

/** @param {string} path @param {{subject: string} & Record<string, unknown>} fields @param {string} reach */
async function showLink(path, fields, reach) {
  const { consoleUrl, expiresAt } = await post(path, fields);
  show(html`<${InfoDialog} once title="The link">
    <p>Whoever opens it is <strong><bdi>${fields.subject}</bdi></strong>, ${reach}, until ${moment(expiresAt)}.</p>
    <${Secret} text=${consoleUrl} what="the link" />
  <//>`);
}

/** @param {{scope: Scope}} props */
function NewLink({ scope }) {
  /** @param {Values} values */
  const mint = ({ subject, role, lifetime }) =>
    showLink(
      `${scope.path}/portal-links`,
      { subject, role, expiresInSeconds: Number(lifetime) },
      `${role} of this project`,
    );
  return html`<${FormDialog} title="New portal link" submit="Create" onSubmit=${mint}>
    <${Field} label="For whom" name="subject" required hint="A name for the audit log." />
    <${Role} />
    <${Field} label="It works for" name="lifetime" options=${LIFETIMES} />
  <//>`;
}

/** @param {{scope: Scope}} props */
const Revoke = ({
  scope,
}) => html`<${FormDialog} title="Revoke all portal links?" submit="Revoke" variant="danger"
  onSubmit=${() => post(`${scope.path}/portal-links/revoke`).then(() => announce("Revoked."))}>
  <p>Every link that this project has had stops working at once. Members stay.</p>
<//>`;

/** @param {PageProps} props */
export function Members({ scope }) {
  const path = `${scope.path}/members`;
  const list = useList(path, (cursor) => get(withQuery(path, { cursor })));
  /** @param {Member} member */
  const signInLink = ({ subject }) =>
    showLink("/developer-tokens", { subject }, "in all their projects");
  /** @param {Member} member */
  const row = (member) => html`<tr key=${member.subject}>
    <td class="lead">${member.subject}</td>
    <td>${ROLES[member.role]}</td>
    <td class="muted"><${Time} at=${member.createdAt} /></td>
    <td class="buttons">
      ${mayEverywhere("provision") && html`<${Action} variant="small" does=${() => signInLink(member)}>Sign-in link<//>`}
      <${DialogButton} dialog=${SetMember} scope=${scope} member=${member} variant="small">Role…<//>
      <${DialogButton} dialog=${Remove} scope=${scope} member=${member} variant="small">Remove…<//>
    </td>
  </tr>`;
  const empty = html`<${Empty} title="No members yet">A member signs in with a token, and may have several projects.<//>`;
  return html`<${Heading} title="Members" about="Who may enter this project.">
      <${Refresh} /><${DialogButton} dialog=${SetMember} scope=${scope} variant="primary">Add member<//>
    <//>
    <div class="card"><${List} list=${list} columns=${["Subject", "Role", "Added", ""]} row=${row} empty=${empty} /></div>
    <${Card} title="Portal links">
      <ul class="ways">
        <li><span>A link opens this project alone, and needs no membership.</span>
          <${DialogButton} dialog=${NewLink} scope=${scope} variant="small">New link…<//></li>
        <li><span>Links are not stored, so you can only end them together.</span>
          <${DialogButton} dialog=${Revoke} scope=${scope} variant="small wrong">Revoke all…<//></li>
      </ul>
    <//>`;
}
