// Refusing a call, and checking what a request or a file holds, in which any value may be of any type.
import type { Mark, Pin, Refusal } from "../protocol.js";

export class Refused extends Error {
  constructor(
    readonly kind: Refusal["error"],
    message: string,
  ) {
    super(message);
  }
}

export function insist(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refused("invalid", message);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Sorts stretches of a text and takes the white space off their ends. Only `type`, `start` and `end` are kept. */
export function checkPins(given: unknown, text: string): Pin[] {
  insist(Array.isArray(given) && given.every(isObject), "The entities must be a list of objects.");
  const isEdge = (at: unknown): at is number =>
    typeof at === "number" &&
    Number.isInteger(at) &&
    at >= 0 &&
    at <= text.length &&
    (text.codePointAt(at - 1) ?? 0) <= 0xffff;
  const pins = given.map(({ type, start, end }): Pin => {
    insist(type === null || typeof type === "string", "Each entity needs a type.");
    insist(isEdge(start) && isEdge(end), "An entity must begin and end between characters of the text.");
    const part = text.slice(start, end);
    insist(part.trim(), "An entity must hold more than white space.");
    return { type, start: end - part.trimStart().length, end: start + part.trimEnd().length };
  });
  pins.sort((a, b) => a.start - b.start);
  insist(
    pins.every(({ start }, i) => i === 0 || start >= pins[i - 1].end),
    "Entities must not overlap.",
  );
  return pins;
}

export function checkMarks(given: unknown, text: string): Mark[] {
  const pins = checkPins(given, text);
  insist(
    pins.every((pin): pin is Mark => pin.type !== null),
    "Each entity needs a type.",
  );
  return pins;
}

export function overlap(a: Pin, b: Pin): boolean {
  return a.start < b.end && b.start < a.end;
}
