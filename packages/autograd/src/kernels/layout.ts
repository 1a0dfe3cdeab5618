// How one loop walks through up to three operands. Swapped strides transpose, and a stride of 0 broadcasts.
import { type Shape, sizeOf } from "../shape.js";

export interface Layout {
  /** How many numbers the result has. */
  size: number;
  /** Four numbers for each of two or more axes, innermost first: its length, and then each operand's stride. */
  axes: Int32Array;
}

/** `strides` has a list for each operand. Axes that lie end to end in all of them are merged, to make long lines. */
export function layoutOf(shape: Shape, strides: readonly (readonly number[])[]): Layout {
  const axes: number[] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const a = strides[0][axis];
    const b = strides[1]?.[axis] ?? 0;
    const c = strides[2]?.[axis] ?? 0;
    const last = axes.length - 4;
    const length = last < 0 ? Number.NaN : axes[last];
    if (last >= 0 && a === length * axes[last + 1] && b === length * axes[last + 2] && c === length * axes[last + 3]) {
      axes[last] *= shape[axis];
    } else axes.push(shape[axis], a, b, c);
  }
  while (axes.length < 8) axes.push(1, 0, 0, 0);
  const packed = new Int32Array(axes.length);
  for (let i = 0; i < axes.length; i++) packed[i] = axes[i];
  return { size: sizeOf(shape), axes: packed };
}

/** The strides that read an array of shape `own` as if it had been repeated to fill `rank` axes. */
export function broadcastStrides(own: Shape, rank: number): number[] {
  const strides: number[] = [];
  for (let axis = own.length - rank, stride = sizeOf(own); axis < own.length; axis++) {
    const length = axis < 0 ? 1 : own[axis];
    stride /= length || 1;
    strides.push(length === 1 ? 0 : stride);
  }
  return strides;
}
