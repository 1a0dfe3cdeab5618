// How one loop walks through up to three operands. Swapped strides transpose, and a stride of 0 broadcasts.
import { type Shape, sizeOf } from "../shape.js";

export interface Layout {
  /** How many numbers the result has. */
  size: number;
  /** Four numbers for each of two or more axes, innermost first: its length, and then each operand's stride. */
  axes: readonly number[];
}

/** `strides` has a list for each operand. Axes that lie end to end in all of them are merged, to make long lines. */
export function layoutOf(shape: Shape, strides: readonly (readonly number[])[]): Layout {
  const axes = [1, 0, 0, 0, 1, 0, 0, 0];
  for (let axis = shape.length - 1, last = -4; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const a = strides[0][axis];
    const b = strides.length > 1 ? strides[1][axis] : 0;
    const c = strides.length > 2 ? strides[2][axis] : 0;
    const length = last < 0 ? 0 : axes[last];
    if (last >= 0 && a === length * axes[last + 1] && b === length * axes[last + 2] && c === length * axes[last + 3]) {
      axes[last] *= shape[axis];
      continue;
    }
    last += 4;
    axes[last] = shape[axis];
    axes[last + 1] = a;
    axes[last + 2] = b;
    axes[last + 3] = c;
  }
  return { size: sizeOf(shape), axes };
}

/** The strides that read an array of shape `own` as if it had been repeated to fill `rank` axes. */
export function broadcastStrides(own: Shape, rank: number): number[] {
  const strides = new Array<number>(rank);
  for (let back = 1, stride = 1; back <= rank; back++) {
    const length = back > own.length ? 1 : own[own.length - back];
    strides[rank - back] = length === 1 ? 0 : stride;
    stride *= length;
  }
  return strides;
}
