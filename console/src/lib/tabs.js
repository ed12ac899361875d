// A tab that is opened from the console has no credential, and borrows that of an open one.

import { call } from "./api.js";
import { route } from "./router.js";
import {
  isFramed,
  isMinted,
  mayHaveSignedIn,
  projectOf,
  session,
  signIn,
  signOut,
} from "./session.js";

const ANSWER_MS = 300;
const channel = new BroadcastChannel("postrider");
let usedAt = Date.now();
/** @type {{session: Session, usedAt: number}[] | null} */
let offers = null;

for (const use of ["pointerdown", "keydown"]) {
  addEventListener(use, () => {
    usedAt = Date.now();
  });
}

channel.onmessage = ({ data }) => {
  const own = session();
  if (data.offer) offers?.push(data.offer);
  if (own && !isFramed && data.left === own.credential) signOut("left");
  const fits = [undefined, data.project].includes(projectOf(own)) || !data.project;
  if (own && data.asking && fits) channel.postMessage({ offer: { session: own, usedAt } });
};

/**
 * Takes the credential of the tab that was used last. A frame has only what its page gives it, and
 * a tab whose session has ended must not come back as somebody else.
 */
export async function borrowSession() {
  if (mayHaveSignedIn() || isFramed) return;
  offers = [];
  channel.postMessage({ asking: true, project: /^\/projects\/([^/]+)/.exec(route().path)?.[1] });
  await new Promise((resolve) => setTimeout(resolve, ANSWER_MS));
  const [best] = offers.sort((a, b) => b.usedAt - a.usedAt);
  offers = null;
  if (best && !session()) signIn(best.session);
}

/**
 * Revokes a link, since it can stay in the browser's history. Every tab forgets the credential, or one of them would
 * lend it again.
 */
export async function signOutEverywhere() {
  const own = session();
  if (isMinted(own)) {
    await call("/logout", { method: "POST" }).catch((error) => {
      if (error.status === 401) return;
      throw new Error(`${error.message} Your link may still work, so sign out again.`);
    });
  }
  channel.postMessage({ left: own?.credential });
  signOut("left");
}
