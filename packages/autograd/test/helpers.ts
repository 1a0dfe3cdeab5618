import {
  add,
  type Backend,
  full,
  grad,
  gradcheck,
  mul,
  type NestedArray,
  Random,
  sum,
  Tensor,
  tensor,
  withArena,
} from "@backtag/autograd";
import { expect } from "vitest";

export const BACKENDS: Backend[] = ["simd", "typescript", "plain"];

/** A float64 leaf that wants a gradient. */
export const leaf = (values: NestedArray) => tensor(values, { dtype: "float64", requiresGrad: true });

/** Same shape, and every number within `tolerance · (1 + |expected|)`. NaN is close to nothing. */
export function expectClose(actual: Tensor | null, expected: Tensor | NestedArray, tolerance = 1e-9) {
  const wanted = expected instanceof Tensor ? expected : tensor(expected, { dtype: "float64" });
  expect(actual?.shape).toEqual(wanted.shape);
  const { data } = actual as Tensor;
  const at = wanted.data.findIndex(
    (v, i) => v !== data[i] && !(Math.abs(data[i] - v) / (1 + Math.abs(v)) <= tolerance),
  );
  if (at >= 0) expect.fail(`entry ${at} is ${data[at]}, not ${wanted.data[at]}`);
}

export function expectGradcheck(f: (...inputs: Tensor[]) => Tensor, inputs: Tensor[]) {
  const result = gradcheck(f, inputs);
  expect(result.ok, JSON.stringify(result)).toBe(true);
}

/** Checks the gradient of each input's gradient. Squaring makes the incoming gradient depend on the inputs too. */
export function expectSecondOrder(f: (...inputs: Tensor[]) => Tensor, inputs: Tensor[]) {
  expectGradcheck((...xs) => {
    const random = new Random("second order");
    const weigh = (x: Tensor) => sum(mul(x, random.uniform(x.shape, 1, { dtype: "float64" })));
    const y = f(...xs);
    return grad(weigh(mul(y, y)), xs, { createGraph: true })
      .map(weigh)
      .reduce((a, b) => add(a, b));
  }, inputs);
}

/** Fills the kernels' working memory with NaN, which then shows in any result that reads what it has not written. */
export function spoilScratch() {
  withArena(() => full([600_000], NaN));
}

/** JSON has no NaN or Infinity, so oracles write such lists as text. */
export const numbersIn = (text: string) => text.split(" ").map(Number);

export const bytesIn = (base64: string) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
