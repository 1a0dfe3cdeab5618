// What the other packages need and users do not. It is not part of the released interface.

export { strict } from "./arguments.js";
export { allFinite, checkCount, checkNumber, checkRange, describe } from "./checks.js";
export { inDtype, reserve, widest } from "./data.js";
export { isGradEnabled, isRecorded } from "./graph.js";
export { currentBackend, usesFusedOps } from "./kernels/backend.js";
export { kernels } from "./kernels/index.js";
export type { Recurrence, Schedule } from "./kernels/kernels.js";
export { pin } from "./kernels/pin.js";
export { areWorkers } from "./kernels/threads.js";
export { checkTensor } from "./misuse.js";
export { pairByName } from "./nn/module.js";
export {
  type Contents,
  isSafetensors,
  openSafetensors,
  readSafetensors,
  safetensorsParts,
  writeSafetensors,
} from "./nn/safetensors.js";
export { zeroIfForbidden } from "./ops/elementwise.js";
export { recordFused } from "./ops/fused.js";
export { reduceLosses } from "./ops/loss.js";
export { linear } from "./ops/matmul.js";
export { watch } from "./ops/reshape.js";
export { productWith } from "./ops/semiring.js";
export { checkOptions, checkSizes } from "./options.js";
export { defaultRandom } from "./random.js";
export { cornerOf, fromBigInt, resolveLengths, sameShape, showShape, stridesOf } from "./shape.js";
