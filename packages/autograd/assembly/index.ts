// The WebAssembly SIMD kernels, in AssemblyScript. src/kernels/twins.ts says what each one does, in plain loops.
export { adam } from "./adam";
export { maxPlusDoubles, multiplyDoubles } from "./doubles";
export { drop } from "./dropout";
export { addTo, copy, lstmStep, lstmStepBackward } from "./lstm";
export { multiply, pack } from "./matmul";
export { multiplySparse } from "./sparse";

/** Where free memory begins, in bytes. */
export const heapBase: usize = __heap_base;
