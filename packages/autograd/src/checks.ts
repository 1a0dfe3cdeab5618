// Checks of numbers. Those of options return their value.

/** A wrong argument, as an error message names it. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (Object(value) !== value) return String(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return "an array";
  const kind = (value as object).constructor?.name?.replace(/^_/, "") ?? "Object"; // a bundler writes _Tensor
  return kind === "Object" ? `the object { ${Object.keys(value as object).join(", ")} }` : `a ${kind}`;
}

export function checkNumber(name: string, value: number): number {
  if (typeof value === "number") return value;
  throw new Error(`${name} must be a number, not ${describe(value)}`);
}

export function checkCount(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 1) return value;
  throw new Error(`${name} must be a whole number from 1, not ${describe(value)}`);
}

export function checkRange(name: string, value: number, below: number = Infinity): number {
  if (checkNumber(name, value) >= 0 && value < below) return value;
  throw new Error(`${name} must be at least 0${below < Infinity ? ` and below ${below}` : ""}, not ${describe(value)}`);
}

/** A NaN or an Infinity has turned up where it would spread. In training, this is how divergence shows. */
export class NotFiniteError extends RangeError {}

export function allFinite(data: ArrayLike<number>): boolean {
  for (let i = 0; i < data.length; i++) if (!Number.isFinite(data[i])) return false;
  return true;
}

/** An async function returns at its first `await`, so the rest of it would run without the caller's setting. */
export function refuseAsync<Result>(caller: string, result: Result): Result {
  if (!(result instanceof Promise)) return result;
  throw new Error(`${caller} cannot hold across an await; call it around the synchronous parts of an async function`);
}
