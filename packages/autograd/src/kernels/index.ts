import { currentBackend } from "./backend.js";
import type { Kernels } from "./kernels.js";
import { TypeScriptKernels } from "./typescript.js";
import { WasmKernels } from "./wasm.js";
import { compiledKernels } from "./workspace.js";

const inTypeScript = new TypeScriptKernels();
const inWebAssembly = new WasmKernels();

/** The kernels of the current backend. */
export function kernels(): Kernels {
  return currentBackend() === "simd" && compiledKernels() ? inWebAssembly : inTypeScript;
}
