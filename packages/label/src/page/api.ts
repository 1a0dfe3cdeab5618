// Calls to the server.
import type { CallName, Refusal, ReplyOf, RequestOf } from "../protocol.js";

export const UNREACHABLE = `backtag label does not answer. Keep this page open, and start it again with --port ${location.port}.`;

/** A call that the server refused, or never answered. */
export class CallError extends Error {
  constructor(
    readonly kind: Refusal["error"] | "unreachable",
    message: string,
  ) {
    super(message);
  }
}

/** Gives the server's reply, or throws a `CallError`. */
export async function call<Name extends CallName>(name: Name, request: RequestOf<Name>): Promise<ReplyOf<Name>> {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  let response: Response;
  let reply: unknown;
  try {
    response = await fetch(`/api/${name}`, options);
    reply = await response.json();
  } catch {
    throw new CallError("unreachable", UNREACHABLE);
  }
  if (response.ok) return reply as ReplyOf<Name>;
  const { error, message } = reply as Refusal;
  throw new CallError(error, message);
}
