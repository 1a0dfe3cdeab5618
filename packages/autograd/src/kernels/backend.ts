import type { Dtype } from "../data.js";
import { KERNELS_BASE64 } from "./binary.generated.js";
import type { Kernels } from "./twins.js";

/**
 * Which version of an algorithm runs. All three give the same numbers, up to rounding.
 * - `"simd"`, the default: fused ops on WebAssembly SIMD, or as `"typescript"` where SIMD is missing.
 * - `"typescript"`: fused ops on the kernels' TypeScript twins.
 * - `"plain"`: no fused ops, so every primitive is a node of the graph.
 */
export type Backend = "simd" | "typescript" | "plain";

let backend: Backend = "simd";

export function currentBackend(): Backend {
  return backend;
}

/** Runs a synchronous function on another backend. */
export function withBackend<Result>(chosen: Backend, compute: () => Result): Result {
  if (!["simd", "typescript", "plain"].includes(chosen)) {
    throw new Error(`withBackend: the backend must be "simd", "typescript" or "plain", not "${chosen}"`);
  }
  const before = backend;
  backend = chosen;
  try {
    return compute();
  } finally {
    backend = before;
  }
}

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
  if (backend !== "simd") return null;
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
