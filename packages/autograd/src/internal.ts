// What the other packages need and users do not. It is not part of the released interface.

export { currentBackend } from "./backend.js";
export { checkCount, checkRange } from "./checks.js";
export { copyOf, type FloatArray, widest } from "./data.js";
export { type FastResult, fused } from "./fused.js";
export { accumulate, isSparse } from "./gradient.js";
export { isRecorded } from "./graph.js";
export { Arena } from "./kernels/arena.js";
export { distinctRows } from "./kernels/distinct.js";
export { type Block, openScratch, type Scratch } from "./kernels/scratch.js";
export { pairByName } from "./nn/module.js";
export { zeroIfForbidden } from "./ops/elementwise.js";
export { reduceLosses } from "./ops/loss.js";
export { linear } from "./ops/matmul.js";
export { watch } from "./ops/reshape.js";
export { moveRows } from "./ops/rows.js";
export { defaultRandom } from "./random.js";
export { resolveLengths, sameShape, showShape, stridesOf } from "./shape.js";
