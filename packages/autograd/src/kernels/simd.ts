// Loads the WebAssembly kernels, which the build compiles from assembly/.
import { currentBackend } from "../backend.js";
import type { Dtype } from "../data.js";
import { KERNELS_BASE64 } from "./binary.generated.js";
import type { Kernels } from "./twins.js";

export interface SimdKernels extends Omit<Kernels, "maxPlus"> {
  multiplyDoubles: Kernels["multiply"];
  maxPlusDoubles: Kernels["maxPlus"];
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  heapBase: { value: number };
  /** Four positions in the heap, their size, then the five numbers of `AdamStep`. */
  adam(...positionsAndSettings: number[]): void;
}

let loaded: Record<Dtype, SimdKernels> | null | undefined;

/** The WebAssembly kernels, or null if they cannot or should not be used. Each dtype has a memory of its own. */
export function simdKernels(dtype: Dtype = "float32"): SimdKernels | null {
  if (currentBackend() !== "simd") return null;
  if (loaded === undefined) {
    try {
      const module = new WebAssembly.Module(
        Uint8Array.from(
          atob(KERNELS_BASE64)
            .split("")
            .map((byte) => byte.charCodeAt(0)),
        ),
      );
      const instantiate = (): SimdKernels => new WebAssembly.Instance(module).exports as unknown as SimdKernels;
      loaded = { float32: instantiate(), float64: instantiate() };
    } catch {
      // No SIMD, no WebAssembly at all, or a page whose security policy forbids it.
      loaded = null;
    }
  }
  return loaded?.[dtype] ?? null;
}
