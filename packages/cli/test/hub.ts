// A stand-in for the hub, on loopback.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const CHECKPOINT = resolve("packages/transformer/test/checkpoints/roberta");

/** What to do for one file in the place of sending it. `null` is a file that the hub lacks. */
export type Answer = null | string | Uint8Array | ((response: ServerResponse, bytes: Buffer) => void);

/** Serves the tiny checkpoint as `owner/tiny` until the test ends. `answers` can be changed meanwhile. */
export async function startHub(answers: Record<string, Answer> = {}) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const file = /^\/owner\/tiny\/resolve\/main\/([\w.]+)$/.exec(request.url as string)?.[1];
    if (!file) return void response.writeHead(401).end();
    const stored = existsSync(join(CHECKPOINT, file)) ? readFileSync(join(CHECKPOINT, file)) : null;
    const answer = file in answers ? answers[file] : stored;
    if (answer === null) response.writeHead(404).end();
    else if (typeof answer === "function") answer(response, stored as Buffer);
    else response.end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, answers, stop };
}

/** Promises the whole file, and sends half of it. */
export function sendHalf(response: ServerResponse, bytes: Buffer, then?: () => void) {
  response.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, bytes.length >> 1), then);
}
