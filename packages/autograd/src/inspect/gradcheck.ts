import { checkRange } from "../checks.js";
import { grad } from "../grad.js";
import { enableGrad } from "../graph.js";
import { checkTensor, checkTensors } from "../misuse.js";
import { checkOptions } from "../options.js";
import { Random } from "../random.js";
import type { Tensor } from "../tensor.js";

/** The step and the tolerance of `gradcheck`. Two gradients agree if they differ by at most `atol + rtol · |numeric|`. */
export interface GradcheckOptions {
  /** How far each number is nudged. Default: 1e-6. */
  eps?: number;
  /** Default: 1e-6. */
  atol?: number;
  /** Default: 1e-5. */
  rtol?: number;
  /** Throws if the gradients disagree, instead of returning `ok: false`. Default: false. */
  raiseException?: boolean;
}

/** What `gradcheck` found. */
export interface GradcheckResult {
  ok: boolean;
  /** The largest difference between the two gradients. */
  maxError: number;
  /** The entry that is furthest from agreeing, `inputs[input].data[index]`, with its input's name and both of its gradients. */
  worst: { input: number; name: string; index: number; analytic: number; numeric: number };
}

/**
 * Compares backpropagation with central differences, (f(x + ε) − f(x − ε)) / 2ε, for every number of every input.
 * The inputs are nudged in place, so `f` may ignore its arguments: `gradcheck(() => loss(), model.parameters())`.
 * Float32 has too few digits for this, so the inputs are float64 while the check runs.
 */
export function gradcheck(
  f: (...inputs: Tensor[]) => Tensor,
  given: readonly Tensor[] | ReadonlyMap<string, Tensor>,
  options: GradcheckOptions = {},
): GradcheckResult {
  checkOptions("gradcheck", options, ["eps", "atol", "rtol", "raiseException"]);
  const inputs = given instanceof Map ? [...given.values()] : (given as readonly Tensor[]);
  if (checkTensors("gradcheck", inputs).every((input) => input.size === 0))
    throw new Error("gradcheck: there are no numbers to check");
  const names = given instanceof Map ? [...given.keys()] : inputs.map(({ label }, i) => label ?? `inputs[${i}]`);
  const before = inputs.map(({ data, requiresGrad }) => ({ data, requiresGrad }));
  try {
    for (const input of inputs) {
      input.storage.data = Float64Array.from(input.data);
      input.requiresGrad = true;
    }
    // Recording stays on throughout, because `f` may take gradients of its own.
    return enableGrad(() => compare(() => f(...inputs), inputs, names, options));
  } finally {
    inputs.forEach((input, i) => {
      input.storage.data = before[i].data;
      input.requiresGrad = before[i].requiresGrad;
    });
  }
}

function compare(
  run: () => Tensor,
  inputs: readonly Tensor[],
  names: string[],
  options: GradcheckOptions,
): GradcheckResult {
  const { eps = 1e-6, atol = 1e-6, rtol = 1e-5 } = options;
  for (const [name, value] of Object.entries({ eps, atol, rtol })) checkRange(`gradcheck: ${name}`, value);
  const output = checkTensor("gradcheck", run());
  if (output.dtype !== "float64") throw new Error("gradcheck: the function gave float32, which is too coarse to check");
  // Several outputs are checked as one weighted sum. Equal weights would hide the faults that cancel out.
  const weights = new Random("gradcheck").uniform(output.shape, 1, { dtype: "float64" });
  if (output.size === 1) weights.data[0] = 1;
  const gradients = grad(output, inputs, { gradOutput: weights }).map(({ data }) => data.slice());

  const slope = ({ data }: Tensor, index: number): number => {
    const value = data[index];
    const [above, below] = [value + eps, value - eps].map((nudged) => {
      data[index] = nudged;
      return run().data.slice();
    });
    data[index] = value;
    let rise = 0;
    // An output that stays at -Infinity has not moved.
    for (let i = 0; i < above.length; i++) if (above[i] !== below[i]) rise += weights.data[i] * (above[i] - below[i]);
    return rise / (2 * eps);
  };

  let maxError = 0;
  let worstExcess = -Infinity;
  let worst = { input: 0, name: names[0], index: 0, analytic: 0, numeric: 0 };
  gradients.forEach((gradient, input) => {
    gradient.forEach((analytic, index) => {
      const numeric = slope(inputs[input], index);
      const error = Number.isFinite(analytic - numeric) ? Math.abs(analytic - numeric) : Infinity;
      const excess = error === Infinity ? Infinity : error - (atol + rtol * Math.abs(numeric));
      maxError = Math.max(maxError, error);
      if (excess > worstExcess)
        [worstExcess, worst] = [excess, { input, name: names[input], index, analytic, numeric }];
    });
  });
  if (worstExcess > 0 && options.raiseException) {
    const { name, index, analytic, numeric } = worst;
    throw new Error(
      `gradcheck: at number ${index} of ${name}, backward gives ${analytic} but differences give ${numeric}`,
    );
  }
  return { ok: worstExcess <= 0, maxError, worst };
}
