// Code for a receiver to paste: one function for each signature scheme and language.

/** @type {Record<Scheme, string>} */
export const SCHEMES = {
  timestamped: "Timestamped",
  standard: "Standard Webhooks",
  svix: "Svix",
  hex: "Hex",
  body: "Body alone",
};

/** Where a verifier's arguments come from. @type {Values} */
const SOURCES = {
  http: "body: the request's raw bytes, before any parsing. headers: the request's, by name.",
  pull: "body, headers: those of a pulled item, as they came.",
  sqs: "body: the message's, as it came. headers: the text of each message attribute, by name.",
};

/** A pulled item and a queue's message have names with capitals, and a body that is text. */
const NODE_START = `headers = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );`;
const PYTHON_START = `headers = {name.lower(): value for name, value in headers.items()}
    body = body.encode() if isinstance(body, str) else body`;

/** @param {Exclude<Scheme, "body">} scheme @param {string} prefix of the scheme's headers @param {string} source */
function node(scheme, prefix, source) {
  const steps = {
    timestamped: `const header = headers["${prefix}-signature"] ?? "";
  const [, t, ...given] = /^t=(\\d+),v1=([\\w-]{43})$/.exec(header) ?? [];
  const key = Buffer.from(secret.slice("whsec_".length), "base64url");
  const expected = createHmac("sha256", key).update(\`\${t}.\`).update(body).digest("base64url");`,
    standard: `const t = headers["${prefix}-timestamp"];
  const given = (headers["${prefix}-signature"] ?? "").split(" ");
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  const hmac = createHmac("sha256", key).update(\`\${headers["${prefix}-id"]}.\${t}.\`).update(body);
  const expected = \`v1,\${hmac.digest("base64")}\`;`,
    hex: `const t = headers["x-webhook-timestamp"];
  const given = [headers["x-webhook-signature"] ?? ""];
  const hmac = createHmac("sha256", secret).update(\`\${t}.\`).update(body);
  const expected = \`sha256=\${hmac.digest("hex")}\`;`,
  };
  return `import { createHmac, timingSafeEqual } from "node:crypto";

// ${source}
export function verify(body, headers, secret, maxSeconds = 300) {
  ${NODE_START}
  ${steps[scheme === "svix" ? "standard" : scheme]}
  const fresh = /^\\d+$/.test(t) && Math.abs(Date.now() / 1000 - Number(t)) <= maxSeconds;
  const same = (a, b) => a.length === b.length && timingSafeEqual(a, b);
  return fresh && given.some((one) => same(Buffer.from(one), Buffer.from(expected)));
}
`;
}

/** @param {Exclude<Scheme, "body">} scheme @param {string} prefix of the scheme's headers @param {string} source */
function python(scheme, prefix, source) {
  const steps = {
    timestamped: `given = [headers.get("${prefix}-signature", "")]
    t = given[0].removeprefix("t=").partition(",")[0]
    key = base64.urlsafe_b64decode(secret.removeprefix("whsec_") + "=")
    digest = hmac.digest(key, f"{t}.".encode() + body, "sha256")
    expected = f"t={t},v1=".encode() + base64.urlsafe_b64encode(digest).rstrip(b"=")`,
    standard: `t = headers.get("${prefix}-timestamp", "")
    given = headers.get("${prefix}-signature", "").split(" ")
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signed = f"{headers.get('${prefix}-id')}.{t}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, signed, "sha256"))`,
    hex: `t = headers.get("x-webhook-timestamp", "")
    given = [headers.get("x-webhook-signature", "")]
    digest = hmac.digest(secret.encode(), f"{t}.".encode() + body, "sha256")
    expected = f"sha256={digest.hex()}".encode()`,
  };
  return `${scheme === "hex" ? "" : "import base64\n"}import hmac
import time


# ${source}
def verify(body, headers, secret: str, max_seconds: int = 300) -> bool:
    ${PYTHON_START}
    ${steps[scheme === "svix" ? "standard" : scheme]}
    fresh = t.isdecimal() and abs(time.time() - float(t)) <= max_seconds
    return fresh and any(hmac.compare_digest(one.encode(), expected) for one in given)
`;
}

/**
 * The body scheme signs no time, so a receiver can refuse only what it has seen before. @param {Endpoint} endpoint
 * @param {string} source
 */
function ofBody({ signatureHeader, signaturePrefix, signatureEncoding }, source) {
  const [header, prefix] = [signatureHeader?.toLowerCase(), signaturePrefix].map((text) =>
    JSON.stringify(text),
  );
  const isHex = signatureEncoding === "hex";
  return {
    Node: `import { createHmac, timingSafeEqual } from "node:crypto";

// ${source}
export function verify(body, headers, secret) {
  ${NODE_START}
  const given = Buffer.from(headers[${header}] ?? "");
  const digest = createHmac("sha256", secret).update(body).digest("${signatureEncoding}");
  const expected = Buffer.from(${prefix} + digest);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
`,
    Python: `${isHex ? "" : "import base64\n"}import hmac


# ${source}
def verify(body, headers, secret: str) -> bool:
    ${PYTHON_START}
    digest = hmac.digest(secret.encode(), body, "sha256")
    expected = ${prefix} + ${isHex ? "digest.hex()" : "base64.b64encode(digest).decode()"}
    return hmac.compare_digest(headers.get(${header}, "").encode(), expected.encode())
`,
  };
}

/** @param {Endpoint} endpoint @param {string} headerPrefix the deployment's @returns {Values} */
export function verifiers(endpoint, headerPrefix) {
  const scheme = endpoint.signatureScheme;
  const source = SOURCES[endpoint.kind];
  if (scheme === "body") return ofBody(endpoint, source);
  const prefix = { timestamped: headerPrefix, standard: "webhook", svix: "svix", hex: "" }[scheme];
  return {
    Node: node(scheme, prefix.toLowerCase(), source),
    Python: python(scheme, prefix.toLowerCase(), source),
  };
}
