// HTTP: the page and its calls, for this computer's own browser only.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { InputError } from "@backtag/toolkit";
import type { CallName, Refusal } from "../protocol.js";
import { isObject, RefusalError, refuseUnless } from "./checks.js";
import type { Handlers } from "./session.js";

const MOST_BYTES = 1_000_000;
const STATUS: Record<Refusal["error"], number> = {
  invalid: 400,
  forbidden: 403,
  conflict: 409,
  "too-large": 413,
  failed: 500,
  unsaved: 507,
};
const CALLS: CallName[] = [
  "state",
  "next",
  "answer",
  "undo",
  "decode",
  "addType",
  "renameType",
  "history",
  "suspects",
  "writeModel",
];

/** Resolves once the server listens on 127.0.0.1. Port 0 takes a free one. */
export async function serve(handlers: Handlers, page: string, port: number): Promise<Server> {
  const headers = {
    "content-security-policy": policyFor(page),
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  const server = createServer(async (request, response) => {
    const send = (status: number, type: string, body: string): void =>
      void response.writeHead(status, { ...headers, "content-type": `${type}; charset=utf-8` }).end(body);
    try {
      checkSender(request);
      const path = request.url?.split("?")[0];
      if (path === "/" && request.method === "GET") return send(200, "text/html", page);
      const name = CALLS.find((call) => path === `/api/${call}` && request.method === "POST");
      const missing: Refusal = { error: "invalid", message: "There is nothing here. The page is at /." };
      const reply = name ? await handlers[name]((await readBody(request)) as never) : missing;
      send(name ? 200 : 404, "application/json", JSON.stringify(reply));
    } catch (error) {
      const kind = error instanceof RefusalError ? error.kind : "failed";
      send(STATUS[kind], "application/json", JSON.stringify({ error: kind, message: (error as Error).message }));
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch(({ code, message }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? "it is in use" : code === "EACCES" ? "permission denied" : message;
    throw new InputError(`cannot serve on port ${port}: ${cause}. Without --port, a free one is chosen`);
  });
  return server;
}

/** The browser runs only the page's own scripts, lets them talk only to us, and lets no other page frame it. */
function policyFor(page: string): string {
  const hashes = Array.from(
    page.matchAll(/<script[^>]*>(.*?)<\/script>/gs),
    ([, script]) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  return [
    "default-src 'none'",
    `script-src ${hashes.join(" ")}`,
    "connect-src 'self'",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/**
 * Refuses other sites, which can make a browser send requests here or point their own names at this address. Any port
 * is allowed, because the person may connect through a tunnel.
 */
function checkSender({ headers: { host = "", origin } }: IncomingMessage): void {
  const isOurs = /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host) && (origin ?? `http://${host}`) === `http://${host}`;
  if (!isOurs) throw new RefusalError("forbidden", "Only the page at the address that backtag label printed may ask.");
}

async function readBody(request: IncomingMessage): Promise<object> {
  // A form on another site cannot send this type.
  refuseUnless(/^application\/json\b/i.test(request.headers["content-type"] ?? ""), "A call must be application/json.");
  const text = await new Promise<string>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= MOST_BYTES) chunks.push(chunk);
      else reject(new RefusalError("too-large", `A request can have at most ${MOST_BYTES / 1e6} MB.`));
    });
    request.on("end", () => resolve(Buffer.concat(chunks).toString())).on("error", reject);
  });
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw new RefusalError("invalid", `The request is not JSON: ${(error as Error).message}`);
  }
  refuseUnless(isObject(body), "The request must be a JSON object.");
  return body;
}
