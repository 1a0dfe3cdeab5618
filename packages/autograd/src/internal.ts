// What the other packages need and users do not. It is not part of the released interface.
export { accumulate } from "./backward.js";
export { copyOf, type FloatArray, widest } from "./data.js";
export { type FastResult, fused } from "./fused.js";
export { type Gradient, isSparse } from "./gradient.js";
export { isRecorded } from "./graph.js";
export { Arena } from "./kernels/arena.js";
export { currentBackend } from "./kernels/backend.js";
export { distinctRows } from "./kernels/distinct.js";
export { type Block, openScratch, type Scratch } from "./kernels/scratch.js";
export { pairByName } from "./nn/module.js";
export { finiteMask } from "./ops/elementwise.js";
export { reduceLosses } from "./ops/loss.js";
export { linear } from "./ops/matmul.js";
export { type Moves, moveRows } from "./ops/rows.js";
export { defaultRandom } from "./random.js";
export { resolveLengths, sameShape, showShape } from "./shape.js";
