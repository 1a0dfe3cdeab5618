// The WebAssembly SIMD kernels, in AssemblyScript. Each has a twin in plain loops: see src/fast/twins.ts.
export { adam } from "./adam";
export { multiplyDoubles } from "./doubles";
export { drop } from "./dropout";
export { addTo, copy, lstmStep, lstmStepBackward } from "./lstm";
export { multiply, pack } from "./matmul";
export { addRows } from "./rows";
export { logProduct, logProductBackward, maxPlus } from "./terms";
