import { KERNELS_BASE64 } from "./binary.generated.js";
import type { Kernels } from "./twins.js";

/**
 * Which version of an algorithm runs. All three give the same numbers, up to rounding.
 * - `"simd"`, the default: fused ops on WebAssembly SIMD, or as `"typescript"` for float64 or where SIMD is missing.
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

export interface SimdKernels extends Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  heapBase: { value: number };
  /** Four positions in the heap, their size, then the five numbers of `AdamStep`. */
  adam(...positionsAndSettings: number[]): void;
}

let loaded: SimdKernels | null | undefined;

/** The WebAssembly kernels, or null if they cannot or should not be used. */
export function simdKernels(): SimdKernels | null {
  if (backend !== "simd") return null;
  if (loaded === undefined) {
    const bytes = Uint8Array.from(atob(KERNELS_BASE64), (character) => character.charCodeAt(0));
    try {
      loaded = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports as unknown as SimdKernels;
    } catch {
      // No SIMD, no WebAssembly at all, or a page whose security policy forbids it.
      loaded = null;
    }
  }
  return loaded;
}
