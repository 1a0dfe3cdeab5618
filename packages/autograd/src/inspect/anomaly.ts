// Finding where a NaN comes from. While `detectAnomaly` runs, each op checks its value, and the backward loop checks each
// gradient. A NaN is always an anomaly. An infinite value is one only where it first appears, since -Infinity is the usual
// way to write a forbidden score.
import { allFinite, NotFiniteError } from "../checks.js";
import { type Gradient, watcher } from "../graph.js";
import type { Tensor } from "../tensor.js";

/** For each op's result, an error whose stack says where it was made. */
const origins = new WeakMap<Tensor, Error>();

/**
 * Runs a function, slowly, and throws a `NotFiniteError` at the first op whose value or gradient is not finite. The
 * error names the op and the line that called it. If the function is async, all that runs until it settles is checked.
 */
export function detectAnomaly<Result>(compute: () => Result): Result {
  return watcher.during({ onValue: checkValue, onGradients: checkGradients }, compute);
}

function checkValue(op: string, result: Tensor, inputs: readonly Tensor[]): void {
  origins.set(result, captureStack(op));
  const found = anomalyIn(result, inputs);
  if (!found) return;
  const spoilt = inputs.find(({ data }) => data.includes(Number.NaN));
  refuse(spoilt ? `${op} was given NaN in ${spoilt.label ?? "an input"}` : `${op} gave ${found}`, result);
}

/** Runs the derivatives of `y`, and checks what they give. The ops that they are made of are not checked one by one. */
function checkGradients(y: Tensor, derive: () => (Gradient | null)[]): (Gradient | null)[] {
  const all = watcher.during(null, derive);
  for (const [i, sent] of all.entries()) {
    const found = sent && anomalyIn("values" in sent ? sent.values : sent, []);
    if (found)
      refuse(`the gradient of ${y.op?.name} is ${found} for ${y.op?.inputs[i].label ?? `its input ${i + 1}`}`, y);
  }
  return all;
}

function anomalyIn({ data }: Tensor, sources: readonly Tensor[]): string | undefined {
  if (allFinite(data)) return undefined;
  if (data.includes(Number.NaN)) return "NaN";
  if (!sources.every((source) => allFinite(source.data))) return undefined;
  return data.includes(Infinity) ? "Infinity" : "-Infinity";
}

function refuse(what: string, result: Tensor): never {
  const cause = origins.get(result);
  const place = cause && callerIn(cause.stack ?? "");
  throw new NotFiniteError(place ? `${what}, at ${place}` : what, { cause });
}

function captureStack(op: string): Error {
  const settings = Error as { stackTraceLimit?: number };
  const limit = settings.stackTraceLimit;
  settings.stackTraceLimit = 50;
  const error = new Error(`${op} was called here`);
  settings.stackTraceLimit = limit;
  return error;
}

/** The first place in a stack that is not in backtag's folder. A stack begins in this file, two levels below it. */
function callerIn(stack: string): string | undefined {
  const places = Array.from(stack.matchAll(/(?:\(|at |@)([^()@\n]+:\d+:\d+)\)?$/gm), ([, place]) => place);
  const ours = places[0]?.replace(/[^/\\]*[/\\][^/\\]*$/, "");
  return places.find((place) => !place.startsWith(ours) && !place.startsWith("node:"));
}
