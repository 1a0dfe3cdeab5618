// Joins each plain definition to its quicker twin. Without this folder the framework is slow, and still right.
import { gradientToKeep } from "../gradient.js";
import { moveByAdam } from "../nn/adam.js";
import { mask } from "../nn/dropout.js";
import { addRows } from "../ops/loops.js";
import { multiply } from "../ops/matmul.js";
import { moveBack } from "../ops/rows.js";
import { mergeTerms } from "../ops/semiring.js";
import { accelerate } from "./backend.js";
import { fastAdam, fastAddRows, fastMask, fastMultiply } from "./kernels.js";
import { productBy } from "./semiring.js";
import { keepSparse, moveBackSparsely } from "./sparse.js";

accelerate(multiply, fastMultiply);
accelerate(mergeTerms, (a, b, merge) => productBy(b, merge)(a));
accelerate(addRows, fastAddRows);
accelerate(mask, fastMask);
accelerate(moveByAdam, fastAdam);

// These hold on every backend.
moveBack.fast = moveBackSparsely;
gradientToKeep.fast = keepSparse;

// For the `fast/` folders of the other packages.
export { standIn } from "../inspect/written.js";
export { ARENA_BYTES, Arena } from "./arena.js";
export { accelerate, type Backend, currentBackend, roundingFor, withBackend, withRounding } from "./backend.js";
export { fused, type KernelResult } from "./fused.js";
export { Heap } from "./heap.js";
export { type Block, openScratch, type Scratch } from "./scratch.js";
export { productBy, SMALLEST_SAFE_SUM } from "./semiring.js";
export { distinctRows } from "./sparse.js";
export { listTerms } from "./terms.js";
