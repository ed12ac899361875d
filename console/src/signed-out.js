// The page without a credential. Whoever came by a link is told to get another, and is asked for no token.

import { call } from "./lib/api.js";
import { isFramed, lastSession, signIn } from "./lib/session.js";
import { Field, Form } from "./ui/forms.js";
import { Brand, Heading, Notice } from "./ui/parts.js";
import { html } from "./vendor/preact.js";

const UNKNOWN = "That is no current key or token. Copy it again, whole.";
const WAY_IN =
  "Open this page again from the application that sent you here, which makes a new link.";

/** @type {Record<SignOutReason, string[]>} */
const LINK_SIGN_OUT_TEXTS = {
  expired: ["Your link has expired", "Each link works for a limited time."],
  revoked: ["Your link has been withdrawn", "It was ended by a sign-out, or by whoever gave it."],
  invalid: ["This link does not work", "It was cut short or changed, or has been withdrawn."],
  left: ["You have signed out", ""],
};

/** @type {Record<SignOutReason, string>} */
const KEY_SIGN_OUT_TEXTS = {
  expired: "Your key or token has expired.",
  revoked: "Your token has been withdrawn.",
  invalid: "Your key or token is no longer accepted: it has been deleted or changed.",
  left: "",
};

/** @param {Values} values */
async function check(values) {
  const credential = values.credential.replace(/^Bearer\s+|^http\S*#token=/i, "");
  if (!/^[ -~]+$/.test(credential)) throw new Error(UNKNOWN);
  await call("/me", { as: credential }).catch((error) => {
    const ending = KEY_SIGN_OUT_TEXTS[/** @type {SignOutReason} */ (error.reason)];
    throw error.status === 401 ? new Error(ending ?? UNKNOWN) : error;
  });
  signIn({ credential, byLink: false });
}

/** @param {{autofocus?: boolean}} props */
const Paste = (props) => html`<${Form} submit="Sign in" onSubmit=${check}>
  <${Field} label="Key or token" name="credential" type="password" required ...${props}
    hint="It is forgotten when you close your tabs of this page." />
<//>`;

/** @param {{path: string}} props */
export function SignedOut({ path }) {
  const last = lastSession();
  const pastes = !isFramed && (last ? !last.byLink : !path.startsWith("/projects/"));
  const [title, cause] = last
    ? LINK_SIGN_OUT_TEXTS[last.reason]
    : ["You are not signed in here", ""];
  const ending = last && KEY_SIGN_OUT_TEXTS[last.reason];
  return html`<main class="sign-in" tabindex="-1">
    <${Brand} />
    <div class="card stack">
      ${
        pastes
          ? html`<${Heading} title="Sign in" about="If an application sent you here, open this page from it again." />
            ${ending && html`<${Notice} tone="warn">${ending}<//>`}
            <${Paste} autofocus />`
          : html`<${Heading} title=${title} about="${cause} ${WAY_IN}" />
            ${!isFramed && html`<details><summary>Sign in as staff</summary><${Paste} /></details>`}`
      }
    </div>
  </main>`;
}
