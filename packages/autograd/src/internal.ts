// What the other packages need and users do not. It is not part of the released interface.

export { strict } from "./arguments.js";
export { allFinite, checkCount, checkNumber, checkRange, describe, NotFiniteError } from "./checks.js";
export { allocate, mixInto, widest } from "./data.js";
export { GradientSum, isSparse, leaveOnLeaves } from "./gradient.js";
export { isRecorded } from "./graph.js";
export { checkTensor } from "./misuse.js";
export { pairByName } from "./nn/module.js";
export { type Contents, isSafetensors, readSafetensors, safetensorsParts, writeSafetensors } from "./nn/safetensors.js";
export { zeroIfForbidden } from "./ops/elementwise.js";
export { reduceLosses } from "./ops/loss.js";
export { linear } from "./ops/matmul.js";
export { watch } from "./ops/reshape.js";
export { moveRows } from "./ops/rows.js";
export { checkOptions, checkSizes } from "./options.js";
export { defaultRandom, withRandom } from "./random.js";
export { type Replaceable, replaceable } from "./replaceable.js";
export { cornerOf, fromBigInt, resolveLengths, sameShape, showShape, stridesOf } from "./shape.js";
