// The WebAssembly SIMD kernels, in AssemblyScript. src/kernels/kernels.ts says what each one computes, and
// src/kernels/wasm.ts calls them. Addresses and strides count bytes.
//
// Every kernel begins with `task, tasks`: the work is cut into `tasks` parts, and this call does one of them. No number
// depends on where the cuts fall, so threads change no result. A kernel may read up to 31 bytes past an array's end,
// but it writes only its own part.
export { multiplyDoubles } from "./doubles";
export { dropout } from "./dropout";
export { elementwise } from "./elementwise";
export { layerNorm, layerNormBackward, logsumexp, softmax, sum } from "./lines";
export { lstm, lstmBackward } from "./lstm";
export { multiply } from "./matmul";
export { copyRuns, moveRows } from "./rows";
export { logProduct, logProductBackward, maxPlus } from "./terms";
export { adam, mix, squaredLength } from "./update";
