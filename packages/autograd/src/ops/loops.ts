// The calls to kernels behind the ops' forward lines. Their results are not in the graph until an op records them.
import { type FloatArray, inDtype, widest } from "../data.js";
import type { ElementwiseName } from "../kernels/functions.js";
import { kernels } from "../kernels/index.js";
import { broadcastStrides, layoutOf } from "../kernels/layout.js";
import { checkTensor } from "../misuse.js";
import { broadcastShapes, type Shape } from "../shape.js";
import { Tensor } from "../tensor.js";

/** The function of this name in kernels/functions.ts, applied number by number to operands that broadcast. */
export function elementwise(name: ElementwiseName, ...operands: Tensor[]): Tensor {
  const shapes = operands.map((x) => checkTensor(name, x).shape);
  const shape = broadcastShapes(name, shapes);
  const strides = shapes.map((own) => broadcastStrides(own, shape.length));
  const dtype = widest(operands);
  const arrays = operands.map(({ data }) => inDtype(data, dtype));
  return new Tensor(kernels().elementwise(name, layoutOf(shape, strides), arrays), shape);
}

/** Reads `data` as if it had this shape and these strides. Swapped strides transpose, and a stride of 0 broadcasts. */
export function readStrided(data: FloatArray, shape: Shape, strides: readonly number[]): Tensor {
  return new Tensor(kernels().elementwise("copy", layoutOf(shape, [strides]), [data]), shape);
}
