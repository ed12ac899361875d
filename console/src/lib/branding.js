// The portal's name, logo and accent, which the operator may have set.

const icon = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=icon]"));
const OWN = { name: "Postrider", logo: icon.href };

const SAMPLE = 64;

/** @type {{name: string, logo: string | null, ink: string}} */
export const branding = { ...OWN, ink: "" };

/** Whether a logo is "dark" or "light", so that it needs a backing on a page of the same shade. @param {string} logo */
async function inkOf(logo) {
  const image = Object.assign(new Image(), { src: logo });
  await image.decode();
  const canvas = new OffscreenCanvas(SAMPLE, SAMPLE).getContext("2d");
  canvas?.drawImage(image, 0, 0, SAMPLE, SAMPLE);
  const data = canvas?.getImageData(0, 0, SAMPLE, SAMPLE).data ?? [];
  /** @type {number[]} */
  const shades = [];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] > 63) shades.push(0.3 * data[at] + 0.59 * data[at + 1] + 0.11 * data[at + 2]);
  }
  /** @param {(shade: number) => boolean} is */
  const share = (is) => shades.filter(is).length / shades.length;
  if (share((shade) => shade < 90) > 0.1) return "dark";
  // In a logo that fills its frame, what is light is mostly its own background.
  return share((shade) => shade > 215) > (shades.length > 0.75 * SAMPLE ** 2 ? 0.98 : 0.3)
    ? "light"
    : "";
}

/** @param {string} logo */
async function measure(logo) {
  const ink = await inkOf(logo).catch(() => "");
  if (branding.logo !== logo) return;
  branding.ink = ink;
  dispatchEvent(new Event("branding"));
}

/** @param {Omit<Portal, "origins">} portal */
export function applyBranding({ name, logo, color }) {
  Object.assign(branding, { name: name ?? OWN.name, logo: logo ?? (name ? null : OWN.logo) });
  if (logo) measure(logo);
  else branding.ink = "";
  if (icon.href !== (logo ?? OWN.logo)) icon.href = logo ?? OWN.logo;
  document.documentElement.style.setProperty("--accent", color);
  document.documentElement.classList.toggle("branded", color !== null);
  dispatchEvent(new Event("branding"));
}
