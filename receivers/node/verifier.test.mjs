import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Refused, Verifier } from "./verifier.mjs";

const vectors = JSON.parse(
  readFileSync(new URL("../vectors.json", import.meta.url), "utf8"),
).flatMap(({ base, cases }) => cases.map((changes) => ({ ...base, ...changes })));
const [genuine] = vectors;

const policyOf = ({ now, maxAge, maxSkew }) => ({
  now: now && new Date(now * 1000),
  maxAgeSeconds: maxAge,
  maxSkewSeconds: maxSkew,
});

/** As `request.headersDistinct` has them. */
function lists(pairs) {
  const headers = Object.create(null);
  for (const [name, value] of pairs) headers[name] = [...(headers[name] ?? []), value];
  return headers;
}

function outcome(vector, headers, body = Buffer.from(vector.body), policy = policyOf(vector)) {
  try {
    new Verifier(vector.scheme, vector.secret, vector.headerPrefix).verify(body, headers, policy);
    return "accepted";
  } catch (error) {
    assert.ok(!(vector.secret?.length > 8 && error.message.includes(vector.secret)));
    if (error instanceof Refused) return error.reason;
    if (error instanceof TypeError) return "misuse";
    throw error;
  }
}

for (const vector of vectors) {
  test(`${vector.scheme}, ${vector.name}: ${vector.expect}`, () => {
    assert.equal(outcome(vector, lists(vector.headers)), vector.expect);
    if (vector.expect === "accepted" || vector.expect === "repeated") {
      // Both of these join repeated headers with commas.
      const joined = new Headers(vector.headers);
      for (const headers of [joined, Object.fromEntries(joined)]) {
        assert.equal(outcome(vector, headers) === "accepted", vector.expect === "accepted");
      }
    }
  });
}

test("a body that was decoded or parsed is the caller's mistake", () => {
  for (const body of [genuine.body, JSON.parse(genuine.body)]) {
    assert.equal(outcome(genuine, lists(genuine.headers), body), "misuse");
  }
});

test("a policy that could let any age pass is the caller's mistake", () => {
  const policies = [
    { now: genuine.now },
    { now: new Date(Number.NaN) },
    { maxAgeSeconds: Number.NaN },
    { maxAgeSeconds: "300" },
    { maxSkewSeconds: Number.POSITIVE_INFINITY },
  ].map((change) => ({ ...policyOf(genuine), ...change }));
  for (const policy of [...policies, null]) {
    assert.equal(outcome(genuine, lists(genuine.headers), undefined, policy), "misuse");
  }
});
