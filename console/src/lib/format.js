// Numbers and times in words. Times are in the browser's zone.

/** @param {number} number @param {string} one @param {string} [many] */
export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${+(ms / 1000).toFixed(1)} s`);

/** @param {string} time */
export function moment(time) {
  const date = new Date(time);
  return date.toLocaleString(undefined, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });
}

/** A time as a datetime-local field holds it, or empty. @param {string | number} time */
export function toField(time) {
  const date = new Date(time);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toJSON()?.slice(0, 16) ?? "";
}

/** A value that is not a time is returned unchanged. @param {string} value of a datetime-local field */
export const fromField = (value) => new Date(value).toJSON() ?? value;

/** Items typed with commas or spaces between them, or null. @param {string} text */
export const words = (text) => text.match(/[^\s,]+/g);

export const ZONE_ID = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const ZONE = ZONE_ID.replaceAll("_", " ");

export const DAY_MS = 86_400_000;
