// Sigstore's mock certificate authority and log on loopback, for the real cosign to sign against.
// It writes `trusted_root.json` and `signing_config.json` into the working folder, prints its address,
// and ends when its standard input does.

import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import fulcio from "@sigstore/mock/dist/fulcio/index.js";
import rekor from "@sigstore/mock/dist/rekor/index.js";

const newKey = () => generateKeyPairSync("ec", { namedCurve: "P-256" });
const validFor = { start: "2020-01-01T00:00:00Z" };

const server = createServer();
await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
const url = `http://127.0.0.1:${server.address().port}`;

const certificateLog = await fulcio.initializeCTLog(newKey());
const authority = await fulcio.initializeCA(newKey(), certificateLog);
const log = await rekor.initializeTLog(url, newKey());
const issue = fulcio.fulcioHandler(authority, { strict: true });
const append = rekor.rekorHandler(log, { strict: true });

// The mock was written for another client, and cosign needs three things done otherwise.
server.on("request", async (request, response) => {
  const body = await text(request);
  response.setHeader("Content-Type", "application/json");
  if (request.url === issue.path) {
    const oidcIdentityToken = request.headers.authorization.replace("Bearer ", "");
    const answer = await issue.fn(
      JSON.stringify({ ...JSON.parse(body), credentials: { oidcIdentityToken } }),
    );
    response.writeHead(answer.statusCode === 201 ? 200 : answer.statusCode).end(answer.response);
  } else if (request.url === append.path) {
    const answer = await append.fn(body);
    const [id] = Object.keys(JSON.parse(answer.response));
    response.writeHead(answer.statusCode, { ETag: id }).end(answer.response);
  } else {
    response.writeHead(404).end();
  }
});

/** @param {Buffer} key */
async function describeLog(key) {
  const id = Buffer.from(await crypto.subtle.digest("SHA-256", key));
  return {
    baseUrl: url,
    hashAlgorithm: "SHA2_256",
    publicKey: { rawBytes: key.toString("base64"), keyDetails: "PKIX_ECDSA_P256_SHA_256", validFor },
    logId: { keyId: id.toString("base64") },
  };
}

const certChain = { certificates: [{ rawBytes: authority.rootCertificate.toString("base64") }] };
const root = {
  mediaType: "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
  tlogs: [await describeLog(log.publicKey)],
  ctlogs: [await describeLog(certificateLog.publicKey)],
  certificateAuthorities: [{ subject: { commonName: "sigstore" }, uri: url, certChain, validFor }],
};
const service = { url, majorApiVersion: 1, validFor, operator: "example.org" };
const config = {
  mediaType: "application/vnd.dev.sigstore.signingconfig.v0.2+json",
  caUrls: [service],
  rekorTlogUrls: [service],
  rekorTlogConfig: { selector: "ANY" },
};
writeFileSync("trusted_root.json", JSON.stringify(root));
writeFileSync("signing_config.json", JSON.stringify(config));
console.log(url);
process.stdin.resume().on("end", () => process.exit());
