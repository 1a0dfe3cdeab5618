// Tensors from plain values. These are the leaves of a graph.
import { checkNumber, describe } from "./checks.js";
import { allocate, type Dtype, type FloatArray } from "./data.js";
import { checkOptions } from "./options.js";
import { checkShape, type Shape, showShape, sizeOf } from "./shape.js";
import { type NestedArray, Tensor } from "./tensor.js";

/** How to make a tensor. */
export interface TensorOptions {
  /** Default: `"float32"`, unless the values come in a `Float64Array`. */
  dtype?: Dtype;
  /** Whether `backward` should leave a gradient on it. */
  requiresGrad?: boolean;
  /** Its name in a drawing of the graph. */
  label?: string;
}

const OPTIONS = ["dtype", "requiresGrad", "label"] as const;

/** A tensor of this shape with `value` everywhere. */
export function full(shape: Shape, value: number, options: TensorOptions = {}): Tensor {
  checkShape("tensor", shape);
  checkOptions("tensor", options, OPTIONS);
  const result = new Tensor(allocate(options.dtype ?? "float32", sizeOf(shape)), [...shape]);
  if (checkNumber("full: the value", value) !== 0) result.data.fill(value);
  result.requiresGrad = options.requiresGrad ?? false;
  result.label = options.label;
  return result;
}

/** A tensor of zeros. */
export function zeros(shape: Shape, options?: TensorOptions): Tensor {
  return full(shape, 0, options);
}

/** A tensor of ones. */
export function ones(shape: Shape, options?: TensorOptions): Tensor {
  return full(shape, 1, options);
}

/** The numbers from 0 up to `end`, or from `start` up to `end` in steps of `step`. `end` is left out. */
export function arange(end: number, options?: TensorOptions): Tensor;
export function arange(start: number, end: number, options?: TensorOptions): Tensor;
export function arange(start: number, end: number, step: number, options?: TensorOptions): Tensor;
export function arange(...given: (number | TensorOptions | undefined)[]): Tensor {
  const args = given.filter((arg) => arg !== undefined);
  const options = typeof args.at(-1) === "object" ? (args.pop() as TensorOptions) : undefined;
  const [start, end, step = 1] = (args.length === 1 ? [0, ...args] : args) as number[];
  const count = Math.ceil((end - start) / step);
  if (args.length > 3 || ![start, end, step].every(Number.isFinite) || !(count >= 0 && count < Infinity)) {
    throw new Error(`arange: steps of ${describe(step)} do not lead from ${describe(start)} to ${describe(end)}`);
  }
  const result = zeros([Math.abs(count)], options);
  const { data } = result;
  for (let i = 0; i < count; i++) data[i] = start + i * step;
  return result;
}

/** The identity matrix of this size. */
export function eye(size: number, options?: TensorOptions): Tensor {
  const result = zeros([size, size], options);
  for (let i = 0; i < size; i++) result.data[i * size + i] = 1;
  return result;
}

/** A tensor with a copy of these values: `tensor([[1, 2], [3, 4]])`. */
export function tensor(values: NestedArray, options: TensorOptions = {}): Tensor {
  const isList = (part: unknown): part is ArrayLike<NestedArray> => Array.isArray(part) || ArrayBuffer.isView(part);
  const shape: number[] = [];
  for (let part = values; isList(part); part = part[0]) shape.push(part.length);
  checkOptions("tensor", options, OPTIONS);
  const isDouble = values instanceof Float64Array && !options.dtype;
  const result = zeros(shape, isDouble ? { ...options, dtype: "float64" } : options);
  const { data } = result;
  let next = 0;
  const copy = (part: NestedArray, axis: number): void => {
    if (axis === shape.length && (typeof part === "number" || typeof part === "bigint")) data[next++] = Number(part);
    else if (isList(part) && part.length === shape[axis]) for (let i = 0; i < part.length; i++) copy(part[i], axis + 1);
    else {
      const expected = axis === shape.length ? "a number" : `${shape[axis]} entries`;
      const found = isList(part) ? `${part.length} entries` : describe(part);
      throw new Error(`tensor: shape ${showShape(shape)} needs ${expected} at depth ${axis}, but found ${found}`);
    }
  };
  copy(values, 0);
  return result;
}

/** Float arrays are taken as they are. Any other, such as a `Uint16Array`, would round what is written to it. */
export function floatsOf(values: FloatArray | NestedArray): FloatArray {
  return values instanceof Float32Array || values instanceof Float64Array ? values : tensor(values).data;
}
