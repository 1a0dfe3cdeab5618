// The calls to kernels behind the ops' forward lines. Their results are not in the graph until an op records them.
import { type FloatArray, inDtype, widest } from "../data.js";
import type { ElementwiseName } from "../kernels/functions.js";
import { kernels } from "../kernels/index.js";
import { broadcastStrides, layoutOf } from "../kernels/layout.js";
import { checkTensor } from "../misuse.js";
import { broadcastShapes, type Shape, sameShape } from "../shape.js";
import { Tensor } from "../tensor.js";

/** The function of this name in kernels/functions.ts, applied number by number to operands that broadcast. */
export function elementwise(name: ElementwiseName, ...operands: Tensor[]): Tensor {
  let { shape } = checkTensor(name, operands[0]);
  if (!operands.every((x) => sameShape(x.shape, shape) || x.shape.length === 0)) {
    shape = broadcastShapes(
      name,
      operands.map((x) => x.shape),
    );
  }
  const dtype = widest(operands);
  const strides = new Array<number[]>(operands.length);
  const arrays = new Array<FloatArray>(operands.length);
  for (let i = 0; i < operands.length; i++) {
    strides[i] = broadcastStrides(operands[i].shape, shape.length);
    arrays[i] = inDtype(operands[i].data, dtype);
  }
  return new Tensor(kernels().elementwise(name, layoutOf(shape, strides), arrays), shape);
}

/** Reads `data` as if it had this shape and these strides. Swapped strides transpose, and a stride of 0 broadcasts. */
export function readStrided(data: FloatArray, shape: Shape, strides: readonly number[]): Tensor {
  return new Tensor(kernels().elementwise("copy", layoutOf(shape, [strides]), [data]), shape);
}
