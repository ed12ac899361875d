// The console's branding, and who may embed it.

import { change, get } from "../lib/api.js";
import { applyBranding } from "../lib/branding.js";
import { words } from "../lib/format.js";
import { useLoad } from "../lib/load.js";
import { announce } from "../ui/actions.js";
import { orNull, overwriting } from "../ui/edits.js";
import { Checkbox, Field, Form } from "../ui/forms.js";
import { Heading } from "../ui/parts.js";
import { whenLoaded } from "../ui/states.js";
import { html, useLayoutEffect, useRef, useState } from "../vendor/preact.js";

const MAX_LOGO_BYTES = 65_536;

/** @param {File} file */
async function logoOf(file) {
  const bytes = file.size <= MAX_LOGO_BYTES ? new Uint8Array(await file.arrayBuffer()) : [];
  const text = String.fromCharCode(...bytes);
  if (!text.startsWith("\x89PNG"))
    throw new Error("The 'logo' must be a PNG file of up to 64 KiB.");
  return `data:image/png;base64,${btoa(text)}`;
}

/** A logo is not text, so its two fields start empty. */
async function read() {
  /** @type {Portal} */
  const { name, color, logo, origins } = await get("/portal");
  const values = {
    name: name ?? "",
    color: color ?? "",
    origins: origins.join("\n"),
    logo: "",
    plain: "",
  };
  return { values, logo };
}

/** @param {Awaited<ReturnType<typeof read>>} props */
function PortalForm({ values, logo }) {
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [removing, setRemoving] = useState(false);
  /** Like a text field, it follows what is saved until the user makes a choice. */
  const known = useRef(logo);
  useLayoutEffect(() => {
    if (!removing && !picker.current?.files?.length) known.current = logo;
  }, [logo]);
  /** @param {string | null} mine */
  async function refuseOverwritingLogo(mine) {
    const theirs = (await read()).logo;
    if ([known.current, mine].includes(theirs)) return;
    known.current = theirs;
    throw overwriting(`${theirs ? "uploaded a new" : "removed the"} logo`);
  }
  /** A new logo and no logo exclude each other, so the later choice wins. @param {boolean} remove */
  function dropFile(remove) {
    if (picker.current) picker.current.value = "";
    setRemoving(remove);
  }
  /** @param {{target: HTMLInputElement}} event */
  function choose({ target }) {
    picker.current = target;
    setRemoving(false);
  }
  /** @param {Values} _ @param {Values} edits */
  async function save(_, { name, color, origins, plain }) {
    const file = picker.current?.files?.[0];
    const mine = plain ? null : file && (await logoOf(file));
    if (mine !== undefined) await refuseOverwritingLogo(mine);
    const portal = await change("PATCH", "/portal", {
      name: orNull(name),
      color: orNull(color),
      logo: mine,
      origins: origins === undefined ? undefined : words(origins),
    });
    known.current = portal.logo;
    dropFile(false);
    applyBranding(portal);
    announce("Saved. Others see it within 10 seconds, when they load the page.");
  }
  return html`<${Form} submit="Save" onSubmit=${save} saved=${values} readSaved=${async () => (await read()).values}>
    <div class="pair">
      <${Field} label="Name" name="name" placeholder="Postrider" />
      <${Field} label="Colour" name="color" placeholder="#4f46e5" />
    </div>
    <${Field} label="Logo" name="logo" type="file" accept="image/png" onChange=${choose} hint="A PNG file of up to 64 KiB." />
    ${logo !== null && html`<${Checkbox} label="Remove the logo" name="plain" checked=${removing} onChange=${() => dropFile(!removing)} />`}
    <${Field} label="Origins" name="origins" rows="3" placeholder="https://app.example.com"
      hint="One to a line. These sites may show the portal in a frame, and call the API from a browser." />
  <//>`;
}

export function PortalSettings() {
  const loaded = useLoad("/portal", read);
  return html`<${Heading} title="Portal" about="What your customers see, in all projects." />
    <div class="card narrow">
      ${whenLoaded(loaded, (portal) => html`<${PortalForm} ...${portal} />`)}
    </div>`;
}
