// JSON as text. Parsing it would round long numbers, and drop the zero of 10.50.

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|\s+|[^\s"{}[\],]+/g;

/** Each name with its colon, value, bracket, comma and run of white space. @param {string} text @returns {string[]} */
export const tokensOf = (text) => text.match(TOKENS) ?? [];

/** One member of an object that the API wrote, as it was written. @param {string} text @param {string} name */
export function memberOf(text, name) {
  let depth = 0;
  let value = null;
  for (const token of tokensOf(text)) {
    if (value !== null && depth === 1 && (token === "," || token === "}")) break;
    if (value !== null) value += token;
    else if (depth === 1 && token === `"${name}":`) value = "";
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
  }
  return value ?? "null";
}

/** The API writes an emoji as two escapes, which nobody can read and which triple its size. @param {string} json */
export const withEmoji = (json) =>
  json.replace(/\\\\|(?:\\uD[89A-F]\w\w){2}/gi, (found) =>
    found.length > 2 ? unescaped(found) : found,
  );

/** With each escape as the character that it stands for. @param {string} text */
export const unescaped = (text) =>
  text.replace(/\\(?:u[\da-fA-F]{4}|.)/g, (spelling) => JSON.parse(`"${spelling}"`));
