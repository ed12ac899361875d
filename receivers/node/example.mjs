import { createServer } from "node:http";
import { Refused, Verifier } from "./verifier.mjs";

const verifier = new Verifier("timestamped", process.env.WEBHOOK_SECRET, "BusinessMode");

/** @param {import("node:http").IncomingMessage} request */
async function receive(request) {
  if (request.headers["content-length"] === undefined) return 411;
  if (Number(request.headers["content-length"]) > 262_144) return 413;
  const chunks = [];
  for await (const chunk of request) chunks.push(chunk);
  const body = Buffer.concat(chunks);
  const policy = { now: new Date(), maxAgeSeconds: 300, maxSkewSeconds: 60 };
  verifier.verify(body, request.headersDistinct, policy);
  console.log(`verified ${body.length} bytes`); // Store the event here, before you answer.
  return 204;
}

const server = createServer(async (request, response) => {
  response.statusCode = await receive(request).catch((error) => {
    console.error(`refused ${error.message}`);
    return error instanceof Refused ? 401 : 500;
  });
  response.end();
});
server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`listening on 127.0.0.1:${port}`);
});
