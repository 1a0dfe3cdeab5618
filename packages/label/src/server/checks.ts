// Checks of requests and of saved lines, in which any value may have any type, and the error that refuses a call.
import type { Mark, Pin, Refusal } from "../protocol.js";
import { byStart } from "../ranges.js";

export class RefusalError extends Error {
  constructor(
    readonly kind: Refusal["error"],
    message: string,
  ) {
    super(message);
  }
}

export function refuseUnless(condition: unknown, message: string): asserts condition {
  if (!condition) throw new RefusalError("invalid", message);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Checks ranges of a text, sorts them and trims their white space. Only `type`, `start` and `end` are kept. */
export function checkPins(given: unknown, text: string): Pin[] {
  refuseUnless(Array.isArray(given) && given.every(isObject), "The entities must be a list of objects.");
  // An edge may not split a surrogate pair.
  const isEdge = (at: unknown): at is number =>
    typeof at === "number" &&
    Number.isInteger(at) &&
    at >= 0 &&
    at <= text.length &&
    (text.codePointAt(at - 1) ?? 0) <= 0xffff;
  const pins = given.map(({ type, start, end }): Pin => {
    refuseUnless(type === null || typeof type === "string", "Each entity needs a type.");
    refuseUnless(isEdge(start) && isEdge(end), "An entity must begin and end between characters of the text.");
    const part = text.slice(start, end);
    refuseUnless(part.trim(), "An entity must hold more than white space.");
    return { type, start: end - part.trimStart().length, end: start + part.trimEnd().length };
  });
  pins.sort(byStart);
  refuseUnless(
    pins.every(({ start }, i) => i === 0 || start >= pins[i - 1].end),
    "Entities must not overlap.",
  );
  return pins;
}

export function checkMarks(given: unknown, text: string): Mark[] {
  const pins = checkPins(given, text);
  refuseUnless(
    pins.every((pin): pin is Mark => pin.type !== null),
    "Each entity needs a type.",
  );
  return pins;
}
